<StringVectorProperty name="Field" label="Field" command="SelectArray" number_of_elements="5"
  element_types="0 0 0 0 2" default_values_delimiter=";" default_values="5;0;0;0;None">
  <ArrayListDomain name="array_list" input_domain_name="fields" none_string="None">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>The complex field: 2 components, real and imaginary, or the real part alone. None takes the
  input's only array of 2 components.</Documentation>
</StringVectorProperty>
<StringVectorProperty name="FieldImaginary" label="Field Imaginary" command="SelectArray" number_of_elements="5"
  element_types="0 0 0 0 2" default_values_delimiter=";" default_values="6;0;0;0;None">
  <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>The imaginary part of Field, if that is a separate array.</Documentation>
</StringVectorProperty>
