<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <WhorlGridProxy name="ConnectionLaplacian" class="vtkWhorlConnectionLaplacian" label="Connection Laplacian">
      <Documentation short_help="Apply the connection Laplacian to a complex field, or solve with it."
        long_help="Apply the connection Laplacian to a complex field, or solve with it.">
        Result is (L + Shift) Field, or (L + Shift)^-1 Field. L approximates (-i grad - A)^2 + V, with A = 2 pi
        u / Strength. The grid must be orthogonal.
      </Documentation>
      @GridInput@
      <IntVectorProperty name="Operation" label="Operation" command="SetOperation"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Apply"/>
          <Entry value="1" text="Solve"/>
        </EnumerationDomain>
        <Documentation>Solve needs L + Shift to be positive definite.</Documentation>
      </IntVectorProperty>
      @ComplexField@
      <DoubleVectorProperty name="Shift" label="Shift" command="SetShift"
        number_of_elements="1" default_values="0">
        <Documentation>A constant that is added to the operator, in units of 1 / length^2.</Documentation>
      </DoubleVectorProperty>
      @Flow@
      @Operator@
      @Convergence@
      @Precision@
      @Device@
      <Hints>
        <ShowInMenu category="Whorl"/>
        <WhorlResult name="Result"/>
      </Hints>
    </WhorlGridProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
