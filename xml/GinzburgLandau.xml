<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <WhorlGridProxy name="GinzburgLandau" class="vtkWhorlGinzburgLandau" label="Ginzburg Landau">
      <Documentation short_help="Minimise the Ginzburg-Landau energy in a given vector potential."
        long_help="Minimise the Ginzburg-Landau energy in a given vector potential.">
        Psi is a local minimum of the integral of |(-i grad - A) Psi|^2 + V |Psi|^2 + (1 - |Psi|^2)^2 / (2
        xi^2), with A = 2 pi u / Strength. The field array Energy holds its history. Zero Lines draws its
        vortices.
      </Documentation>
      @GridInput@
      <DoubleVectorProperty name="CoherenceLength" label="Coherence Length" command="SetCoherenceLength"
        number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>xi, the radius of a vortex core, in the grid's units. 0 takes two cells.</Documentation>
      </DoubleVectorProperty>
      @Flow@
      @Operator@
      @Convergence@
      @Seed@
      @Precision@
      @Device@
      <Hints>
        <ShowInMenu category="Whorl"/>
        <WhorlResult name="Psi"/>
      </Hints>
    </WhorlGridProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
