<IntVectorProperty name="Complex" label="Complex" command="SetComplex" number_of_elements="1"
  default_values="0">
  <BooleanDomain name="bool"/>
  <Documentation>Read arrays and typed values as complex numbers, with real and imaginary parts in turn.
  An array with a separate imaginary part is complex without this.</Documentation>
</IntVectorProperty>
<StringVectorProperty name="ResultName" label="Result Name" command="SetResultName" number_of_elements="1"
  default_values="Result">
  <Documentation>The name of the new array.</Documentation>
</StringVectorProperty>
