<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <WhorlGridProxy name="BatchedAlgebra" class="vtkWhorlBatchedAlgebra" label="Batched Algebra">
      <Documentation short_help="Multiply or solve small matrices and vectors at every point or cell."
        long_help="Multiply or solve small matrices and vectors at every point or cell.">
        Reads the components of A and B as matrices or vectors, real or complex, and forms their product, the
        solution of A x = B, a dot or cross product, or a norm. The defaults suit VTK's tensors of 9 components.
      </Documentation>
      @ArrayInput@
      <IntVectorProperty name="Operation" label="Operation" command="SetOperation" number_of_elements="1"
        default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Matrix Vector"/>
          <Entry value="1" text="Matrix Matrix"/>
          <Entry value="2" text="Solve"/>
          <Entry value="3" text="Dot"/>
          <Entry value="4" text="Cross"/>
          <Entry value="5" text="Norm"/>
        </EnumerationDomain>
        <Documentation>Solve finds x in A x = B, for a vector or a matrix B, and gives NaN where A is singular.
        Norm is the length of A.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="A" label="A" command="SelectArray" number_of_elements="5"
        element_types="0 0 0 0 2" default_values_delimiter=";" default_values=";0;0;0;">
        <ArrayListDomain name="array_list" attribute_type="Tensors" input_domain_name="arrays">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The first matrix or vector.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="AImaginary" label="A Imaginary" command="SelectArray" number_of_elements="5"
        element_types="0 0 0 0 2" default_values_delimiter=";" default_values="1;0;0;0;None"
        panel_visibility="advanced">
        <ArrayListDomain name="array_list" input_domain_name="arrays" none_string="None">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The imaginary part of A, if that is a separate array.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="B" label="B" command="SelectArray" number_of_elements="5"
        element_types="0 0 0 0 2" default_values_delimiter=";" default_values="2;0;0;0;">
        <ArrayListDomain name="array_list" attribute_type="Vectors" input_domain_name="arrays">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The second matrix or vector.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Operation" value="5" inverse="1"/>
        </Hints>
      </StringVectorProperty>
      <StringVectorProperty name="BImaginary" label="B Imaginary" command="SelectArray" number_of_elements="5"
        element_types="0 0 0 0 2" default_values_delimiter=";" default_values="3;0;0;0;None"
        panel_visibility="advanced">
        <ArrayListDomain name="array_list" input_domain_name="arrays" none_string="None">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The imaginary part of B, if that is a separate array.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Operation" value="5" inverse="1"/>
        </Hints>
      </StringVectorProperty>
      <DoubleVectorProperty name="SharedMatrix" label="Shared Matrix" command="AddValue"
        clean_command="ClearValues" repeat_command="1" number_of_elements_per_command="1">
        <Documentation>One matrix or vector for all points, used instead of A. Leave it empty to use
        A.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Operation" value="5" inverse="1"/>
        </Hints>
      </DoubleVectorProperty>
      <IntVectorProperty name="Layout" label="Layout" command="SetColumnMajor" number_of_elements="1"
        default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Row Major"/>
          <Entry value="1" text="Column Major"/>
        </EnumerationDomain>
        <Documentation>The order of the entries of A, B and the result. VTK's tensors are row
        major.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Operation" values="0 1 2"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="Transpose" label="Transpose" command="SetTranspose" number_of_elements="1"
        default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="None"/>
          <Entry value="1" text="Transpose"/>
          <Entry value="2" text="Adjoint"/>
        </EnumerationDomain>
        <Documentation>Applied to A first. A complex dot product conjugates A unless this is
        Transpose.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Operation" values="0 1 2 3"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="Rows" label="Rows" command="SetRows" number_of_elements="1" default_values="0">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>The rows of A as it is stored. 0 means that it is square.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Operation" values="0 1 2"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="Symmetric" label="Symmetric" command="SetSymmetric" number_of_elements="1"
        default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Read a matrix of 6 entries as VTK's symmetric tensor: xx, yy, zz, xy, yz,
        xz.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Operation" values="0 1 2"/>
        </Hints>
      </IntVectorProperty>
      @ArrayResult@
      @Device@
      <Hints>
        <ShowInMenu category="Whorl"/>
      </Hints>
    </WhorlGridProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
