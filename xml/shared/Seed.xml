<IntVectorProperty name="Seed" label="Seed" command="SetSeed" number_of_elements="1" default_values="0"
  panel_visibility="advanced">
  <Documentation>Seeds the solver's start. Many results fit a turbulent flow equally well; another seed gives
  another of them.</Documentation>
</IntVectorProperty>
