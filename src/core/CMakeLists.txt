file(GLOB core_sources CONFIGURE_DEPENDS *.c)
add_library(normalis ${core_sources})
add_library(normalis::normalis ALIAS normalis)
target_include_directories(normalis PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR})
