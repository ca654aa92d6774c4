# Images, normal maps and terrain: normalis::image.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(normalis_image STATIC ${sources})
add_library(normalis::image ALIAS normalis_image)
normalis_target_defaults(normalis_image)
target_compile_definitions(normalis_image PRIVATE _GNU_SOURCE)
target_compile_options(normalis_image PRIVATE -fno-math-errno)
target_include_directories(normalis_image PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(normalis_image PUBLIC normalis::io PRIVATE PNG::PNG ZLIB::ZLIB JPEG::JPEG m)
set_target_properties(normalis_image PROPERTIES
  EXPORT_NAME image
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
