# Rays, and baking one mesh's detail into maps for another: normalis::bake.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(normalis_bake STATIC ${sources})
add_library(normalis::bake ALIAS normalis_bake)
normalis_target_defaults(normalis_bake)
target_compile_definitions(normalis_bake PRIVATE
  _GNU_SOURCE NORMALIS_EMBREE_MAJOR=${embree_VERSION_MAJOR})
target_compile_options(normalis_bake PRIVATE -fno-math-errno)
target_include_directories(normalis_bake PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(normalis_bake PUBLIC normalis::image PRIVATE embree m)
set_target_properties(normalis_bake PROPERTIES
  EXPORT_NAME bake
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
