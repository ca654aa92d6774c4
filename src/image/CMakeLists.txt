# Images, normal maps and terrain: normalis::image.

file(GLOB sources CONFIGURE_DEPENDS *.c)
normalis_add_library(image ABOVE io SOURCES ${sources}
  LINKS PNG::PNG ZLIB::ZLIB JPEG::JPEG)
