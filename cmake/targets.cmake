# The compiler settings that the project's targets share.

# Warnings, and IEEE arithmetic. A target's options follow CMAKE_C_FLAGS and a parent project's
# options on the command line, so these undo a -ffast-math or an -Ofast given there.
function(normalis_target_defaults target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra $<$<BOOL:${NORMALIS_WERROR}>:-Werror> -fno-fast-math -ffp-contract=off)
  # Linking with either would turn on flush-to-zero for the whole process. Only a later -O
  # cancels -Ofast.
  target_link_options(${target} PRIVATE -O3 -fno-fast-math -fno-unsafe-math-optimizations)
endfunction()

# A part of the core library, compiled once for both the static and the shared form.
function(normalis_add_objects target)
  add_library(${target} OBJECT ${ARGN})
  normalis_target_defaults(${target})
  target_compile_options(${target} PRIVATE -fno-math-errno $<$<NOT:$<CONFIG:Debug>>:-O3>)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden
    UNITY_BUILD OFF)
endfunction()

function(normalis_add_existing)
  foreach(directory IN LISTS ARGN)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${directory}/CMakeLists.txt)
      add_subdirectory(${directory})
    endif()
  endforeach()
endfunction()
