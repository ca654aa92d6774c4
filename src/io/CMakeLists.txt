# The readers and writers of mesh files: normalis::io.

find_path(NORMALIS_JANSSON_DIR jansson.h DOC "The folder that holds jansson.h")
find_library(NORMALIS_JANSSON_LIBRARY jansson)
foreach(found NORMALIS_JANSSON_DIR NORMALIS_JANSSON_LIBRARY)
  normalis_require("${${found}}" Jansson libjansson-dev ", or pass -DNORMALIS_CORE_ONLY=ON")
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(normalis_io STATIC ${sources})
add_library(normalis::io ALIAS normalis_io)
normalis_target_defaults(normalis_io)
target_include_directories(normalis_io PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(normalis_io SYSTEM PRIVATE ${NORMALIS_JANSSON_DIR})
target_compile_definitions(normalis_io PRIVATE _GNU_SOURCE)
target_link_libraries(normalis_io PUBLIC normalis::normalis
  PRIVATE ${NORMALIS_JANSSON_LIBRARY} assimp::assimp PNG::PNG m)
set_target_properties(normalis_io PROPERTIES
  EXPORT_NAME io
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
