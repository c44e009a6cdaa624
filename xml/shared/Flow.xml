<StringVectorProperty name="Vectors" label="Vectors" command="SelectArray" number_of_elements="5"
  element_types="0 0 0 0 2">
  <ArrayListDomain name="array_list" attribute_type="Vectors" input_domain_name="vectors">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>The vector field, on points or cells: 3 components, or 2 on a one-layer grid. If the input has
  no vector array, scalars named like U_x, U_y, U_z or u, v, w are used.</Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="UseComponents" value="0"/>
  </Hints>
</StringVectorProperty>
<IntVectorProperty name="UseComponents" label="Use Components" command="SetUseComponents"
  number_of_elements="1" default_values="0">
  <BooleanDomain name="bool"/>
  <Documentation>Take the field from one scalar array for each component.</Documentation>
</IntVectorProperty>
<StringVectorProperty name="ComponentX" label="Component X" command="SelectArray" number_of_elements="5"
  element_types="0 0 0 0 2" default_values_delimiter=";" default_values="1;0;0;0;None">
  <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="scalars" none_string="None">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>The x component of the field.</Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="UseComponents" value="1"/>
  </Hints>
</StringVectorProperty>
<StringVectorProperty name="ComponentY" label="Component Y" command="SelectArray" number_of_elements="5"
  element_types="0 0 0 0 2" default_values_delimiter=";" default_values="2;0;0;0;None">
  <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="scalars" none_string="None">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>The y component of the field.</Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="UseComponents" value="1"/>
  </Hints>
</StringVectorProperty>
<StringVectorProperty name="ComponentZ" label="Component Z" command="SelectArray" number_of_elements="5"
  element_types="0 0 0 0 2" default_values_delimiter=";" default_values="3;0;0;0;None">
  <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="scalars" none_string="None">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>The z component of the field.</Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="UseComponents" value="1"/>
  </Hints>
</StringVectorProperty>
<StringVectorProperty name="Mask" label="Mask" command="SelectArray" number_of_elements="5"
  element_types="0 0 0 0 2" default_values_delimiter=";" default_values="4;0;0;0;None">
  <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="scalars" none_string="None">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>Leave out the nodes where this array is 0. Blanked points and cells, vtkValidPointMask and
  vectors that are not finite are always left out.</Documentation>
</StringVectorProperty>
<IntVectorProperty name="Periodic" label="Periodic" command="SetPeriodic" number_of_elements="3"
  default_values="0 0 0">
  <IntRangeDomain name="range" min="0 0 0" max="1 1 1"/>
  <Documentation>1 for each of the grid's axes along which the field repeats. The seam of an O-grid is closed
  without this.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="PeriodicEnd" label="Periodic End" command="SetPeriodicEnd" number_of_elements="1"
  default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Automatic"/>
    <Entry value="1" text="Repeated"/>
    <Entry value="2" text="Not Repeated"/>
  </EnumerationDomain>
  <Documentation>Whether the last plane of a periodic axis is a copy of the first. Automatic compares their
  vectors.</Documentation>
</IntVectorProperty>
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
