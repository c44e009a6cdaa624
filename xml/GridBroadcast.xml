<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <WhorlGridProxy name="GridBroadcast" class="vtkWhorlGridBroadcast" label="Grid Broadcast">
      <Documentation short_help="Combine an array with values, a profile or a plane, repeated across a grid."
        long_help="Combine an array with values, a profile or a plane, repeated across a grid.">
        Adds, subtracts, multiplies or otherwise combines an array with an operand that is repeated along the
        axes that it lacks. The operand is typed values, a reduction of the array itself, or a line, plane or
        table column from a second input.
      </Documentation>
      @ArrayInput@
      <InputProperty name="OperandInput" label="Operand Input" command="SetInputConnection" port_index="1"
        null_on_empty="1">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type">
          <DataType value="vtkDataSet"/>
          <DataType value="vtkTable"/>
        </DataTypeDomain>
        <InputArrayDomain name="arrays" attribute_type="any-except-field" optional="1"/>
        <Documentation>Optional: a line or plane grid, or a table, that holds the operand.</Documentation>
        <Hints>
          <Optional/>
        </Hints>
      </InputProperty>
      @GridArray@
      <IntVectorProperty name="Operation" label="Operation" command="SetOperation" number_of_elements="1"
        default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Add"/>
          <Entry value="1" text="Subtract"/>
          <Entry value="2" text="Multiply"/>
          <Entry value="3" text="Divide"/>
          <Entry value="4" text="Minimum"/>
          <Entry value="5" text="Maximum"/>
          <Entry value="6" text="Power"/>
          <Entry value="7" text="Repeat"/>
        </EnumerationDomain>
        <Documentation>The result is Array combined with the operand, in that order. Repeat gives the operand
        alone.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Operand" label="Operand" command="SetOperand" number_of_elements="1"
        default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Values"/>
          <Entry value="1" text="Reduction"/>
          <Entry value="2" text="Second Input"/>
        </EnumerationDomain>
        <Documentation>Where the operand comes from.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Values" label="Values" command="AddValue" clean_command="ClearValues"
        repeat_command="1" number_of_elements_per_command="1" number_of_elements="1" default_values="0">
        <Documentation>One number for each component or for each place along the axis, or one for all. Along an
        axis, each place may also have one for each component.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Operand" value="0"/>
        </Hints>
      </DoubleVectorProperty>
      <IntVectorProperty name="Along" label="Along" command="SetAlong" number_of_elements="1"
        default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Components"/>
          <Entry value="1" text="X"/>
          <Entry value="2" text="Y"/>
          <Entry value="3" text="Z"/>
        </EnumerationDomain>
        <Documentation>The direction in which typed values or a table's rows run. A grid from the second input
        keeps its own axes, unless it is a line and an axis is chosen here.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Operand" value="1" inverse="1"/>
        </Hints>
      </IntVectorProperty>
      <!-- These lists have no None: while their input is unset, ParaView crashes on that entry. -->
      <StringVectorProperty name="OperandArray" label="Operand Array" command="SelectArray"
        number_of_elements="5" element_types="0 0 0 0 2" default_values_delimiter=";" default_values="2;0;0;0;">
        <ArrayListDomain name="array_list" input_domain_name="arrays">
          <RequiredProperties><Property name="OperandInput" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The array or column of the second input. If none is chosen, the active or only one is
        used.</Documentation>
        <Hints>
          <NoDefault/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Operand" value="2"/>
        </Hints>
      </StringVectorProperty>
      <StringVectorProperty name="OperandArrayImaginary" label="Operand Array Imaginary" command="SelectArray"
        number_of_elements="5" element_types="0 0 0 0 2" default_values_delimiter=";" default_values="3;0;0;0;"
        panel_visibility="never">
        <ArrayListDomain name="array_list" input_domain_name="arrays">
          <RequiredProperties><Property name="OperandInput" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The imaginary part of Operand Array, if that is a separate array.</Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      @Reduction@
      <PropertyGroup label="Reduction">
        <Property name="Reduction"/>
        <Property name="ReduceAxes"/>
        <Property name="Weights"/>
        <Property name="Mask"/>
        <Property name="Periodic"/>
        <Property name="PeriodicEnd"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Operand" value="1"/>
        </Hints>
      </PropertyGroup>
      @ArrayResult@
      @Device@
      <Hints>
        <ShowInMenu category="Whorl"/>
      </Hints>
    </WhorlGridProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
