# Read by cpack. dpkg-shlibdeps sees only what is linked, so this adds the packages of the libraries
# that are loaded on first use.

if(CPACK_GENERATOR STREQUAL DEB)
  foreach(library IN LISTS CPACK_NORMALIS_LAZY_LIBRARIES)
    file(REAL_PATH ${library} library)
    execute_process(COMMAND dpkg-query --search ${library} OUTPUT_VARIABLE owner
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^[^:]+" owner "${owner}")
    list(APPEND owners ${owner})
  endforeach()
  list(JOIN owners ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
endif()
