<DoubleVectorProperty name="Strength" label="Strength" command="SetStrength"
  number_of_elements="1" default_values="6.283185307179586">
  <DoubleRangeDomain name="range" min="0"/>
  <Documentation>The circulation that turns the phase once: A = 2 pi u / Strength. With the default, 2 pi, the
  vectors are A itself.</Documentation>
</DoubleVectorProperty>
<StringVectorProperty name="Potential" label="Potential" command="SelectArray" number_of_elements="5"
  element_types="0 0 0 0 2" default_values_delimiter=";" default_values="7;0;0;0;None">
  <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>An optional scalar V that is added to the operator, in units of 1 / length^2.</Documentation>
</StringVectorProperty>
<IntVectorProperty name="Boundary" label="Boundary" command="SetBoundary"
  number_of_elements="1" default_values="0">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Natural"/>
    <Entry value="1" text="Zero"/>
  </EnumerationDomain>
  <Documentation>Natural lets nothing flow through the boundary. Zero holds the field at 0 on the grid's outer
  points (outer faces, for cell data) and at masked nodes.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="Storage" label="Storage" command="SetStorage"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Stencil"/>
    <Entry value="1" text="CSR"/>
  </EnumerationDomain>
  <Documentation>Stencil keeps three angles a node, and is faster and smaller. CSR is a sparse matrix, which
  cuSPARSE multiplies on the GPU.</Documentation>
</IntVectorProperty>
<PropertyGroup label="Operator">
  <Property name="Strength"/>
  <Property name="Potential"/>
  <Property name="Boundary"/>
  <Property name="Storage"/>
</PropertyGroup>
