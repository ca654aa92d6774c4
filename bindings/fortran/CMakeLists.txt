# normalis::fortran. A compiled module suits only the compiler that made it, so the sources are
# installed too.

set(sources normalis_c.f90 normalis_arrays.f90 normalis.f90)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed ${CMAKE_INSTALL_INCLUDEDIR}/normalis/fortran)

add_library(normalis_fortran STATIC ${sources})
add_library(normalis::fortran ALIAS normalis_fortran)
normalis_fortran_defaults(normalis_fortran)
target_link_libraries(normalis_fortran PUBLIC normalis)
target_include_directories(normalis_fortran PUBLIC
  $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${installed}>)
set_target_properties(normalis_fortran PROPERTIES
  EXPORT_NAME fortran
  Fortran_MODULE_DIRECTORY ${modules}
  POSITION_INDEPENDENT_CODE ON)

if(NORMALIS_INSTALL)
  install(TARGETS normalis_fortran EXPORT normalis)
  install(DIRECTORY ${modules}/ DESTINATION ${installed})
  install(FILES ${sources} DESTINATION ${installed})
endif()
