# Rays, and baking one mesh's detail into maps for another: normalis::bake.

file(GLOB sources CONFIGURE_DEPENDS *.c)
normalis_add_library(bake ABOVE image SOURCES ${sources}
  LINKS embree)
target_compile_definitions(normalis_bake PRIVATE NORMALIS_EMBREE_MAJOR=${embree_VERSION_MAJOR})
