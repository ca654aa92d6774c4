# A libFuzzer target for each of our parsers. They need clang, and scripts/fuzz builds and runs one.

if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
  return()
endif()

option(NORMALIS_FUZZ "Give normalis::io the coverage counters that guide the fuzz targets" OFF)
if(NORMALIS_FUZZ)
  target_compile_options(normalis_io PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(normalis_image PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(normalis_level PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_definitions(normalis_io PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endif()

foreach(format dxf glb gltf obj off ply stl)
  add_executable(fuzz_${format} EXCLUDE_FROM_ALL fuzz_format.c)
  normalis_target_defaults(fuzz_${format})
  target_include_directories(fuzz_${format} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(fuzz_${format} PRIVATE _GNU_SOURCE FUZZ_FORMAT="${format}")
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${format} PRIVATE normalis::io)
endforeach()

add_executable(fuzz_pgm EXCLUDE_FROM_ALL fuzz_image.c)
normalis_target_defaults(fuzz_pgm)
target_link_options(fuzz_pgm PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_pgm PRIVATE normalis::image)

add_executable(fuzz_level EXCLUDE_FROM_ALL fuzz_level.c)
normalis_target_defaults(fuzz_level)
target_link_options(fuzz_level PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_level PRIVATE normalis::level)
