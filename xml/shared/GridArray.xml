<StringVectorProperty name="Array" label="Array" command="SelectArray" number_of_elements="5"
  element_types="0 0 0 0 2" default_values_delimiter=";" default_values=";0;0;0;">
  <ArrayListDomain name="array_list" input_domain_name="arrays">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>The array to work on, with any number of components.</Documentation>
</StringVectorProperty>
<StringVectorProperty name="ArrayImaginary" label="Array Imaginary" command="SelectArray"
  number_of_elements="5" element_types="0 0 0 0 2" default_values_delimiter=";"
  default_values="1;0;0;0;None" panel_visibility="advanced">
  <ArrayListDomain name="array_list" input_domain_name="arrays" none_string="None">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>The imaginary part of Array, if that is a separate array.</Documentation>
</StringVectorProperty>
