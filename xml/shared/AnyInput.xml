<InputProperty name="Input" command="SetInputConnection">
  <ProxyGroupDomain name="groups">
    <Group name="sources"/>
    <Group name="filters"/>
  </ProxyGroupDomain>
  <DataTypeDomain name="input_type">
    <DataType value="vtkDataSet"/>
  </DataTypeDomain>
  <InputArrayDomain name="vectors" attribute_type="any" number_of_components="2,3" optional="1"/>
  <InputArrayDomain name="scalars" attribute_type="any" number_of_components="1" optional="1"/>
  <InputArrayDomain name="fields" attribute_type="any" number_of_components="1,2" optional="1"/>
  <Documentation>A data set with a vector field.</Documentation>
</InputProperty>
