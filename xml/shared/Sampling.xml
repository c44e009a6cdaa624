<IntVectorProperty name="SamplingDimensions" label="Sampling Dimensions" command="SetSamplingDimensions"
  number_of_elements="3" default_values="0 0 0" panel_visibility="advanced">
  <IntRangeDomain name="range" min="0 0 0"/>
  <Documentation>For input that is no structured grid: the points along each axis of the image that it is
  resampled to. 0 chooses from the number of cells.</Documentation>
</IntVectorProperty>
