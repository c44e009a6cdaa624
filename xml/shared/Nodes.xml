<StringVectorProperty name="Mask" label="Mask" command="SelectArray" number_of_elements="5"
  element_types="0 0 0 0 2" default_values_delimiter=";" default_values="4;0;0;0;None">
  <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="scalars" none_string="None">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>Leave out the nodes where this array is 0, or a fraction under one half. Blanked points and cells, vtkValidPointMask and
  values that are not finite are always left out.</Documentation>
</StringVectorProperty>
<IntVectorProperty name="Periodic" label="Periodic" command="SetPeriodic" number_of_elements="3"
  default_values="0 0 0">
  <IntRangeDomain name="range" min="0 0 0" max="1 1 1"/>
  <Documentation>1 for each of the grid's axes along which the field repeats. The seam of an O-grid is closed
  without this.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="PeriodicEnd" label="Periodic End" command="SetPeriodicEnd" number_of_elements="1"
  default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Automatic"/>
    <Entry value="1" text="Repeated"/>
    <Entry value="2" text="Not Repeated"/>
  </EnumerationDomain>
  <Documentation>Whether the last plane of a periodic axis is a copy of the first. Automatic compares their
  values.</Documentation>
</IntVectorProperty>
