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
