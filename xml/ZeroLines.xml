<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <WhorlStrengthProxy name="ZeroLines" class="vtkWhorlZeroLines" label="Zero Lines">
      <Documentation short_help="Trace the lines on which a complex field vanishes."
        long_help="Trace the lines on which a complex field vanishes.">
        Each line is closed or ends on a boundary, and the phase turns anticlockwise round it. On a one-layer
        grid the zeros are points with a signed Circulation.
      </Documentation>
      @GridInput@
      @ComplexField@
      <StringVectorProperty name="Vectors" label="Vectors" command="SelectArray" number_of_elements="5"
        element_types="0 0 0 0 2" default_values_delimiter=";" default_values="0;0;0;0;None">
        <ArrayListDomain name="array_list" input_domain_name="vectors" none_string="None">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>An optional flow that the field's phase follows. With it, the phase may turn by more than half
        a turn between nodes.</Documentation>
      </StringVectorProperty>
      @Components@
      <DoubleVectorProperty name="Strength" label="Strength" command="SetStrength"
        number_of_elements="1" default_values="6.283185307179586">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>The circulation of Vectors that turns the phase once, and the Circulation of each
        line.</Documentation>
      </DoubleVectorProperty>
      @Nodes@
      @Precision@
      @Device@
      <Hints>
        <ShowInMenu category="Whorl"/>
        <Visibility replace_input="2"/>
      </Hints>
    </WhorlStrengthProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
