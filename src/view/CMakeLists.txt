# The rasteriser and the viewer: normalis::view.

file(GLOB page CONFIGURE_DEPENDS page/*)
add_custom_command(
  OUTPUT page_text.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page_text.c -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${page}
  COMMENT "Embedding the viewer's page")

file(GLOB sources CONFIGURE_DEPENDS *.c ../raster/*.c)
add_library(normalis_view STATIC ${sources} page_text.c)
add_library(normalis::view ALIAS normalis_view)
normalis_target_defaults(normalis_view)
target_compile_definitions(normalis_view PRIVATE _GNU_SOURCE)
target_compile_options(normalis_view PRIVATE -fno-math-errno)
target_include_directories(normalis_view PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(normalis_view PUBLIC normalis::image PRIVATE m)
set_target_properties(normalis_view PROPERTIES
  EXPORT_NAME view
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
