# The level compiler, and compiled levels at run time: normalis::level.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
normalis_add_library(level ABOVE bake SOURCES ${sources})
