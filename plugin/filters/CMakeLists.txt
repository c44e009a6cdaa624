# The vtk* classes are wrapped for ParaView; support/ is plain C++.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" vtk*.h)
list(TRANSFORM headers REPLACE "\\.h$" "" OUTPUT_VARIABLE classes)
file(GLOB support CONFIGURE_DEPENDS support/*.cxx)
vtk_module_add_module(Whorl::Filters FORCE_STATIC CLASSES ${classes} SOURCES ${support})
vtk_module_link(Whorl::Filters PRIVATE Whorl::whorl)
