<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <WhorlStrengthProxy name="VortexFilaments" class="vtkWhorlVortexFilaments" label="Vortex Filaments">
      <Documentation short_help="Draw a flow as whole vortex filaments of equal circulation."
        long_help="Draw a flow as whole vortex filaments of equal circulation.">
        Each filament carries the circulation Strength, points along the vorticity, and is closed or ends on a
        boundary. A vortex of five times that circulation is a bundle of five, and a shear layer is a sheet;
        the Swirl array tells them apart. After Weissmann, Pinkall and Schroeder, Smoke Rings from Smoke, 2014.
      </Documentation>
      @AnyInput@
      @Flow@
      <DoubleVectorProperty name="Strength" label="Strength" command="SetStrength" number_of_elements="1"
        default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>The circulation of one filament, in velocity times length. 0 chooses it from the
        field. The field array Strength holds the value used.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="StrengthScale" label="Strength Scale" command="SetStrengthScale"
        number_of_elements="1" default_values="1">
        <DoubleRangeDomain name="range" min="0.25" max="8"/>
        <Documentation>Multiplies the strength. Twice the scale gives half the filaments.</Documentation>
      </DoubleVectorProperty>
      @KeepStrength@
      <PropertyGroup label="Strength">
        <Property name="Strength"/>
        <Property name="StrengthScale"/>
        <Property name="StrengthUsed"/>
        <Property name="KeepStrength"/>
      </PropertyGroup>
      <IntVectorProperty name="Method" label="Method" command="SetMethod" number_of_elements="1"
        default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Relaxed"/>
          <Entry value="1" text="Ground State"/>
        </EnumerationDomain>
        <Documentation>Relaxed minimises a Ginzburg-Landau energy, and works on turbulence. Ground State takes the
        lowest eigenvector, as the paper does. That vanishes in most of a turbulent flow; no line is drawn
        there, and the filter warns.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="OutputPsi" label="Output Psi" command="SetOutputPsi" number_of_elements="1"
        default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>Fill the second output with the input and Psi, the complex field whose zeros are the
        filaments.</Documentation>
      </IntVectorProperty>
      @Refinement@
      @Sampling@
      @Seed@
      @Precision@
      @Device@
      <OutputPort name="Filaments" index="0"/>
      <OutputPort name="Psi" index="1"/>
      <Hints>
        <ShowInMenu category="Whorl"/>
        <Visibility replace_input="2"/>
      </Hints>
    </WhorlStrengthProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
