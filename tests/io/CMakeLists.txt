# The readers and writers, through their public header.

pkg_check_modules(jansson IMPORTED_TARGET GLOBAL jansson)
normalis_require("${jansson_FOUND}" Jansson libjansson-dev ", or pass -DNORMALIS_TESTS=OFF")

# The command's tests use these too.
add_library(io_test_support STATIC scratch.c cases.c)
normalis_target_defaults(io_test_support)
target_include_directories(io_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(io_test_support PUBLIC
  _GNU_SOURCE CASES_DIR="${PROJECT_SOURCE_DIR}/tests/cases")
target_link_libraries(io_test_support PUBLIC normalis::io PkgConfig::jansson PkgConfig::criterion)

# A locale with a decimal comma. Without the package `locales`, the test that needs it skips.
set(locale_directory ${CMAKE_CURRENT_BINARY_DIR}/locales)
if(NOT EXISTS ${locale_directory}/comma/LC_NUMERIC)
  file(MAKE_DIRECTORY ${locale_directory})
  execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 ${locale_directory}/comma
                  OUTPUT_QUIET ERROR_QUIET)
endif()

normalis_add_test(io_test
  SOURCES cases_test.c convert_test.c edit_test.c memory_test.c obj_test.c ply_test.c
          decimal_test.c off_test.c real_files_test.c records_test.c stl_test.c table_test.c target_test.c
          triangles_test.c
  LIBRARIES io_test_support)
target_include_directories(io_test PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(io_test PRIVATE LOCALE_DIR="${locale_directory}")

add_library(failing_allocations OBJECT failing.c)
normalis_target_defaults(failing_allocations)
target_link_options(failing_allocations INTERFACE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=reallocarray)
target_link_libraries(io_test PRIVATE failing_allocations)

normalis_add_test(assimp_test SOURCES assimp_test.c LIBRARIES io_test_support)
# AddressSanitizer can pass on a C++ exception only if the runtime was there from the start.
target_link_libraries(assimp_test PRIVATE stdc++)
normalis_add_test(census_test SOURCES census_test.c LIBRARIES io_test_support stdc++ LABELS peers)
target_compile_definitions(census_test PRIVATE ASSIMP_MAJOR=${assimp_VERSION_MAJOR})

add_subdirectory(dxf)
add_subdirectory(gltf)
