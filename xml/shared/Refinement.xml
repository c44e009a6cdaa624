<IntVectorProperty name="Refinement" label="Refinement" command="SetRefinement" number_of_elements="1"
  default_values="0" panel_visibility="advanced">
  <IntRangeDomain name="range" min="0"/>
  <Documentation>Solve on a copy of the grid with each edge cut into this many parts, which resolves a smaller
  strength. 0 chooses for each axis.</Documentation>
</IntVectorProperty>
