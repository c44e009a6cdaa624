<DoubleVectorProperty name="StrengthUsed" label="Strength Used" command="GetStrengthUsed" number_of_elements="1"
  default_values="0" information_only="1" panel_visibility="default">
  <SimpleDoubleInformationHelper/>
  <Documentation>The strength of the last result.</Documentation>
</DoubleVectorProperty>
<Property name="KeepStrength" label="Keep Strength" panel_visibility="default">
  <Documentation>Set Strength to the strength used, so that every frame of an animation has the same one.
  Set Strength to 0 to choose it automatically again.</Documentation>
</Property>
