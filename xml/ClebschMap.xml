<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <WhorlStrengthProxy name="ClebschMap" class="vtkWhorlClebschMap" label="Clebsch Map">
      <Documentation short_help="Draw a flow as smooth vortex tubes and evenly weighted vortex lines."
        long_help="Draw a flow as smooth vortex tubes and evenly weighted vortex lines.">
        Fits a map from the grid to the sphere that is constant along vortex lines. Contour TubeLevel on the
        first output for vortex tubes; the second output holds vortex lines of equal circulation. After Chern,
        Knoeppel, Pinkall and Schroeder, Inside Fluids, 2017.
      </Documentation>
      @AnyInput@
      @Flow@
      <DoubleVectorProperty name="Strength" label="Strength" command="SetStrength" number_of_elements="1"
        default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>The circulation that covers the sphere once, in velocity times length. The tube inside
        the contour TubeLevel = c carries Strength (1 - c) / 2. 0 chooses it from the field.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="StrengthScale" label="Strength Scale" command="SetStrengthScale"
        number_of_elements="1" default_values="1">
        <DoubleRangeDomain name="range" min="0.25" max="8"/>
        <Documentation>Multiplies the strength. A larger one gives fewer and wider tubes.</Documentation>
      </DoubleVectorProperty>
      @KeepStrength@
      <PropertyGroup label="Strength">
        <Property name="Strength"/>
        <Property name="StrengthScale"/>
        <Property name="StrengthUsed"/>
        <Property name="KeepStrength"/>
      </PropertyGroup>
      <IntVectorProperty name="NumberOfLines" label="Number Of Lines" command="SetNumberOfLines"
        number_of_elements="1" default_values="16">
        <IntRangeDomain name="range" min="0" max="256"/>
        <Documentation>Vortex lines for each Strength of circulation: a vortex of twice the strength gets twice
        as many. Changing it does not solve again.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Smoothness" label="Smoothness" command="SetSmoothness" number_of_elements="1"
        default_values="0.08">
        <DoubleRangeDomain name="range" min="0.01" max="1"/>
        <Documentation>More gives smoother tubes; less fits the flow more closely, and takes longer.</Documentation>
      </DoubleVectorProperty>
      @Refinement@
      @Sampling@
      @Seed@
      @Precision@
      @Device@
      <OutputPort name="Map" index="0"/>
      <OutputPort name="Lines" index="1"/>
      <Hints>
        <ShowInMenu category="Whorl"/>
      </Hints>
    </WhorlStrengthProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
