<?xml version="1.0" ?>
<!-- Load the plugin, open the ring, apply Vortex Filaments, keep its strength, then set another. -->
<pqevents>
  <pqevent object="$WINDOW/menubar" command="activate" arguments="menuTools"/>
  <pqevent object="$WINDOW/menubar/menuTools" command="activate" arguments="actionManage_Plugins"/>
  <pqevent object="$WINDOW/PluginManagerDialog/splitter/localGroup/loadLocal" command="activate" arguments=""/>
  <pqevent object="$WINDOW/PluginManagerDialog/pqFileDialog" command="filesSelected" arguments="$PLUGIN"/>
  <pqevent object="$WINDOW/PluginManagerDialog/buttonBox/1QPushButton0" command="activate" arguments=""/>
  <pqevent object="$WINDOW/menubar" command="activate" arguments="menu_View"/>
  <pqevent object="$WINDOW/menubar/menu_View" command="activate" arguments="Python Shell"/>
  <pqevent object="$SHELL" command="executeCommand" arguments="exec(open('observer.py').read())"/>

  <pqevent object="$WINDOW/menubar" command="activate" arguments="menu_File"/>
  <pqevent object="$WINDOW/menubar/menu_File" command="activate" arguments="actionFileOpen"/>
  <pqevent object="$WINDOW/FileOpenDialog" command="filesSelected" arguments="$SAMPLE"/>
  <pqevent object="$APPLY" command="activate" arguments=""/>
  <pqevent object="$WINDOW/menubar" command="activate" arguments="menuFilters"/>
  <pqevent object="$WINDOW/menubar/menuFilters/Whorl" command="activate" arguments="VortexFilaments"/>
  <pqevent object="$APPLY" command="activate" arguments=""/>
  <pqevent object="$SHELL" command="executeCommand" arguments="observe('automatic')"/>

  <pqevent object="$PANEL/StrengthScale/DoubleRangeWidget/DoubleLineEdit" command="set_string" arguments="2"/>
  <pqevent object="$APPLY" command="activate" arguments=""/>
  <pqevent object="$SHELL" command="executeCommand" arguments="observe('scaled')"/>

  <pqevent object="$PANEL/KeepStrength/PushButton" command="activate" arguments=""/>
  <pqcheck object="$PANEL/StrengthScale/DoubleRangeWidget/DoubleLineEdit" property="text" arguments="1"/>
  <pqevent object="$SHELL" command="executeCommand" arguments="observe('kept')"/>

  <pqevent object="$PANEL/Strength/DoubleLineEdit0" command="set_string" arguments="1"/>
  <pqevent object="$APPLY" command="activate" arguments=""/>
  <pqcheck object="$PANEL/StrengthUsed/DoubleLineEdit0" property="text" arguments="1"/>
  <pqevent object="$SHELL" command="executeCommand" arguments="observe('given'); finish()"/>
</pqevents>
