<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <WhorlGridProxy name="GridReduce" class="vtkWhorlGridReduce" label="Grid Reduce">
      <Documentation short_help="Reduce an array over axes of a grid, to a plane, a profile or one value."
        long_help="Reduce an array over axes of a grid, to a plane, a profile or one value.">
        Takes the mean, sum, minimum, maximum, RMS or variance over any of the axes of a structured grid. Means
        are weighted by cell size, and invalid points are left out. A profile can be shown in a line chart.
      </Documentation>
      @GridInput@
      @GridArray@
      @Reduction@
      @ArrayResult@
      @Device@
      <Hints>
        <ShowInMenu category="Whorl"/>
        <Plotable/>
      </Hints>
    </WhorlGridProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
