# The rasteriser and the viewer: normalis::view.

file(GLOB page CONFIGURE_DEPENDS page/*)
add_custom_command(
  OUTPUT page_text.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page_text.c -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${page}
  COMMENT "Embedding the viewer's page")

file(GLOB sources CONFIGURE_DEPENDS *.c ../raster/*.c)
normalis_add_library(view ABOVE level SOURCES ${sources} page_text.c)
