# The readers and writers of mesh files: normalis::io.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(normalis_io STATIC ${sources})
add_library(normalis::io ALIAS normalis_io)
normalis_target_defaults(normalis_io)
target_include_directories(normalis_io PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(normalis_io PRIVATE _GNU_SOURCE)
target_link_libraries(normalis_io PUBLIC normalis::normalis PRIVATE m)
set_target_properties(normalis_io PROPERTIES
  EXPORT_NAME io
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
