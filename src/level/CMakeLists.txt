# The level compiler, and compiled levels at run time: normalis::level.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(normalis_level STATIC ${sources})
add_library(normalis::level ALIAS normalis_level)
normalis_target_defaults(normalis_level)
target_compile_definitions(normalis_level PRIVATE _GNU_SOURCE)
target_compile_options(normalis_level PRIVATE -fno-math-errno)
target_include_directories(normalis_level PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(normalis_level PUBLIC normalis::bake PRIVATE m)
set_target_properties(normalis_level PROPERTIES
  EXPORT_NAME level
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
