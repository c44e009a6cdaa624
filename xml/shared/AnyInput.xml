<InputProperty name="Input" command="SetInputConnection">
  @InputDomains@
  <DataTypeDomain name="input_type">
    <DataType value="vtkDataSet"/>
  </DataTypeDomain>
  <Documentation>A data set with a vector field.</Documentation>
</InputProperty>
