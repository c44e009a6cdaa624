<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <WhorlGridProxy name="ConnectionEigenmodes" class="vtkWhorlConnectionEigenmodes" label="Connection Eigenmodes">
      <Documentation short_help="Find the lowest eigenmodes of the connection Laplacian."
        long_help="Find the lowest eigenmodes of the connection Laplacian.">
        Adds the complex arrays Mode0, Mode1 and so on, whose squared moduli integrate to 1, and the field array
        Eigenvalues. L approximates (-i grad - A)^2 + V, with A = 2 pi u / Strength. The grid must be
        orthogonal.
      </Documentation>
      @GridInput@
      <IntVectorProperty name="NumberOfModes" label="Number Of Modes" command="SetNumberOfModes"
        number_of_elements="1" default_values="1">
        <IntRangeDomain name="range" min="1" max="32"/>
        <Documentation>How many of the lowest modes to find.</Documentation>
      </IntVectorProperty>
      @Flow@
      @Operator@
      @Convergence@
      @Seed@
      @Precision@
      @Device@
      <Hints>
        <ShowInMenu category="Whorl"/>
        <WhorlResult name="Mode0"/>
      </Hints>
    </WhorlGridProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
