<InputProperty name="Input" command="SetInputConnection">
  <ProxyGroupDomain name="groups">
    <Group name="sources"/>
    <Group name="filters"/>
  </ProxyGroupDomain>
  <DataTypeDomain name="input_type">
    <DataType value="vtkDataSet"/>
  </DataTypeDomain>
  <InputArrayDomain name="arrays" attribute_type="any-except-field" optional="1"/>
  <InputArrayDomain name="scalars" attribute_type="any" number_of_components="1" optional="1"/>
  <Documentation>A data set with arrays on its points or cells.</Documentation>
</InputProperty>
