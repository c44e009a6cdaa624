<IntVectorProperty name="Device" label="Device" command="SetDevice" number_of_elements="1" default_values="0"
  panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Auto"/>
    <Entry value="1" text="GPU"/>
    <Entry value="2" text="CPU"/>
  </EnumerationDomain>
  <Documentation>Where to compute. Auto takes the faster for this job. GPU without a usable NVIDIA GPU is an
  error. The field array WhorlDevice names the device used.</Documentation>
</IntVectorProperty>
