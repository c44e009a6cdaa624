<IntVectorProperty name="Precision" label="Precision" command="SetPrecision" number_of_elements="1"
  default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Single"/>
    <Entry value="1" text="Double"/>
  </EnumerationDomain>
  <Documentation>The solver's arithmetic. Double takes twice the memory and at least twice the time.</Documentation>
</IntVectorProperty>
