<DoubleVectorProperty name="Tolerance" label="Tolerance" command="SetTolerance"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <DoubleRangeDomain name="range" min="0"/>
  <Documentation>The relative residual at which the solver stops. 0 chooses it from the
  precision.</Documentation>
</DoubleVectorProperty>
<IntVectorProperty name="MaximumIterations" label="Maximum Iterations" command="SetMaximumIterations"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <IntRangeDomain name="range" min="0"/>
  <Documentation>The solver stops and warns after this many iterations. 0 allows some thousands.</Documentation>
</IntVectorProperty>
