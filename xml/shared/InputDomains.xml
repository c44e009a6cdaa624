<ProxyGroupDomain name="groups">
  <Group name="sources"/>
  <Group name="filters"/>
</ProxyGroupDomain>
<InputArrayDomain name="arrays" attribute_type="any-except-field"/>
<InputArrayDomain name="vectors" attribute_type="any" number_of_components="2,3" optional="1"/>
<InputArrayDomain name="scalars" attribute_type="any" number_of_components="1" optional="1"/>
<InputArrayDomain name="fields" attribute_type="any" number_of_components="1,2" optional="1"/>
