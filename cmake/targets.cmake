# The compiler settings that the project's targets share.

# Warnings, and IEEE arithmetic. A target's options follow CMAKE_C_FLAGS and a parent project's
# options on the command line, so these undo a -ffast-math or an -Ofast given there.
function(normalis_target_defaults target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra $<$<BOOL:${NORMALIS_WERROR}>:-Werror> -ffp-contract=off -fno-fast-math)
  # g++ 12 sees overlapping copies in std::string's operator+, where there are none.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
  # Linking with fast math would turn on flush-to-zero for the whole process. Only a later -O
  # cancels -Ofast.
  target_link_options(${target} PRIVATE -O3 -fno-fast-math -fno-unsafe-math-optimizations)
endfunction()

# A part of the core library, compiled once for both the static and the shared form.
function(normalis_add_objects target)
  add_library(${target} OBJECT ${ARGN})
  normalis_target_defaults(${target})
  target_compile_options(${target} PRIVATE -fno-math-errno $<$<NOT:$<CONFIG:Debug>>:-O3>)
  # Otherwise a change to one function moves the loops of others across cache lines, and their
  # speed by several percent.
  target_compile_options(${target} PRIVATE -falign-functions=64)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden
    UNITY_BUILD OFF)
endfunction()

# Compiler flags for Fortran differ between makers, so only gfortran gets any.
function(normalis_fortran_defaults target)
  target_compile_options(${target} PRIVATE
    "$<$<Fortran_COMPILER_ID:GNU>:-std=f2018;-Wall;-Wextra;$<$<BOOL:${NORMALIS_WERROR}>:-Werror>>")
endfunction()

# normalis_add_library(NAME ABOVE library SOURCES file... [LINKS library...])
# Makes normalis::NAME, one of the static libraries above the core.
function(normalis_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" ABOVE "SOURCES;LINKS")
  set(target normalis_${name})
  add_library(${target} STATIC ${library_SOURCES})
  add_library(normalis::${name} ALIAS ${target})
  normalis_target_defaults(${target})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -fno-math-errno)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${NORMALIS_JANSSON_DIR})
  target_link_libraries(${target} PUBLIC normalis::${library_ABOVE} PRIVATE ${library_LINKS} m)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden)
endfunction()

# The target loads this imported library when it needs it, by the name that `definition` gives.
function(normalis_load_lazily target library definition)
  target_include_directories(${target} SYSTEM PRIVATE
    $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE ${definition}="$<TARGET_SONAME_FILE_NAME:${library}>")
  get_target_property(file ${library} LOCATION)
  set_property(GLOBAL APPEND PROPERTY normalis_lazy_libraries ${file})
endfunction()
