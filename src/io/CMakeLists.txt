# The readers and writers of mesh files: normalis::io.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
normalis_add_library(io ABOVE normalis SOURCES ${sources}
  LINKS ${NORMALIS_JANSSON_LIBRARY} PNG::PNG ${CMAKE_DL_LIBS})
normalis_load_lazily(normalis_io assimp::assimp NORMALIS_ASSIMP_FILE)
