# Rays, and baking one mesh's detail into maps for another: normalis::bake.

file(GLOB sources CONFIGURE_DEPENDS *.c)
normalis_add_library(bake ABOVE image SOURCES ${sources})
normalis_load_lazily(normalis_bake embree NORMALIS_EMBREE_FILE)
target_compile_definitions(normalis_bake PRIVATE NORMALIS_EMBREE_MAJOR=${embree_VERSION_MAJOR})
