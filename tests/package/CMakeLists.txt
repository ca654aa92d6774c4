# Checks of the installed library, and of the ways in which another project can use it.
foreach(check installed_files find_package pkg_config fetch_content missing_dependencies
        fetch_everything archives)
  add_test(NAME package_${check}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check}
                   ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
  set_tests_properties(package_${check} PROPERTIES
    LABELS package
    TIMEOUT 900
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endforeach()
set_tests_properties(package_fetch_everything package_archives PROPERTIES LABELS "package;peers")
