# Images, normal maps and terrain: normalis::image.

file(GLOB sources CONFIGURE_DEPENDS *.c)
normalis_add_library(image ABOVE io SOURCES ${sources}
  LINKS PNG::PNG ZLIB::ZLIB JPEG::JPEG ${NORMALIS_ISAL_LIBRARY})
target_include_directories(normalis_image SYSTEM PRIVATE ${NORMALIS_ISAL_DIR})
