# The core library: normalis::normalis is static, and normalis::shared is its shared twin.

file(GLOB sources CONFIGURE_DEPENDS *.c split/*.c surface/*.c)
normalis_add_objects(normalis_core ${sources})
target_compile_definitions(normalis_core PRIVATE ${normalis_kernel_definitions})

set(libraries m)
if(NORMALIS_OPENMP)
  list(APPEND libraries $<BUILD_INTERFACE:OpenMP::OpenMP_C>) # cmake/install.cmake names the runtime
endif()
target_link_libraries(normalis_core PRIVATE ${libraries})

add_library(normalis STATIC)
add_library(normalis_shared SHARED)
add_library(normalis::normalis ALIAS normalis)
add_library(normalis::shared ALIAS normalis_shared)

foreach(target normalis normalis_shared)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:normalis_core> ${normalis_kernel_objects})
  normalis_target_defaults(${target})
  target_link_libraries(${target} PRIVATE ${libraries})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()

# Before 1.0 a minor release may change the ABI.
set_target_properties(normalis_shared PROPERTIES
  OUTPUT_NAME normalis
  EXPORT_NAME shared
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Hidden visibility misses a symbol that clang makes for OpenMP.
target_link_options(normalis_shared PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
