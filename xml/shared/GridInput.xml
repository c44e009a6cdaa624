<InputProperty name="Input" command="SetInputConnection">
  @InputDomains@
  <DataTypeDomain name="input_type">
    <DataType value="vtkImageData"/>
    <DataType value="vtkRectilinearGrid"/>
    <DataType value="vtkStructuredGrid"/>
  </DataTypeDomain>
  <Documentation>An image, a rectilinear grid or a curvilinear grid, whole or in blocks.</Documentation>
</InputProperty>
