<IntVectorProperty name="Reduction" label="Reduction" command="SetReduction" number_of_elements="1"
  default_values="0">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Mean"/>
    <Entry value="1" text="Sum"/>
    <Entry value="2" text="Minimum"/>
    <Entry value="3" text="Maximum"/>
    <Entry value="4" text="RMS"/>
    <Entry value="5" text="Variance"/>
  </EnumerationDomain>
  <Documentation>What to compute from each component. Invalid points and values that are not finite are
  left out.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="ReduceAxes" label="Reduce Axes" command="SetReduceAxes" number_of_elements="3"
  default_values="1 0 1">
  <IntRangeDomain name="range" min="0 0 0" max="1 1 1"/>
  <Documentation>1 for each of the grid's axes to reduce over. 1 0 1 leaves a profile along
  y.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="Weights" label="Weights" command="SetWeights" number_of_elements="1"
  default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Automatic"/>
    <Entry value="1" text="Cell Size"/>
    <Entry value="2" text="Equal"/>
  </EnumerationDomain>
  <Documentation>The weights of a mean, RMS or variance. Cell Size gives a point at the end of an axis
  half a cell, as an integral does. Automatic differs only along an axis of equal cells, where it takes
  the plain mean.</Documentation>
</IntVectorProperty>
@Nodes@
