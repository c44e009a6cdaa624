<!-- With no default_values, a script would get the default array of the active source, not of its Input.
     The first is empty, since ParaView takes it as the name if the input has no vector array. -->
<StringVectorProperty name="Vectors" label="Vectors" command="SelectArray" number_of_elements="5"
  element_types="0 0 0 0 2" default_values_delimiter=";" default_values=";0;0;0;">
  <WhorlVectorsDomain name="array_list" attribute_type="Vectors" input_domain_name="vectors">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </WhorlVectorsDomain>
  <Documentation>The vector field, on points or cells: 3 components, or 2 on a one-layer grid. If the input has
  no vector array, scalars named like U_x, U_y, U_z or u, v, w are used.</Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="UseComponents" value="0"/>
  </Hints>
</StringVectorProperty>
@Components@
@Nodes@
<PropertyGroup label="Field">
  <Property name="Vectors"/>
  <Property name="UseComponents"/>
  <Property name="ComponentX"/>
  <Property name="ComponentY"/>
  <Property name="ComponentZ"/>
  <Property name="Mask"/>
  <Property name="Periodic"/>
  <Property name="PeriodicEnd"/>
</PropertyGroup>
