# The Fortran module, and the Python package as pip installs it.

if(NORMALIS_FORTRAN)
  add_executable(fortran_test fortran_test.f90)
  normalis_fortran_defaults(fortran_test)
  target_link_libraries(fortran_test PRIVATE normalis::fortran)
  add_test(NAME fortran_calls COMMAND fortran_test)
  add_test(NAME fortran_example COMMAND buoyancy)
  add_test(NAME fortran_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fortran_install.sh
                                        ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  add_test(NAME bindings_drift COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_drift.py)
  set_tests_properties(fortran_calls fortran_example fortran_install bindings_drift PROPERTIES
    TIMEOUT 600
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};FC=${CMAKE_Fortran_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
  set_tests_properties(fortran_install PROPERTIES LABELS package)
endif()

# These need an environment that `scripts/test python` makes, and each compiles the kernels again.
set(NORMALIS_PYTHON_ENVIRONMENT ${PROJECT_SOURCE_DIR}/build/python CACHE PATH
    "A prefix with Python, pip, NumPy, scikit-build-core, pytest and mypy")
foreach(way checkout wheel git without_simde)
  add_test(NAME python_${way} CONFIGURATIONS python
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pip_install.sh ${way}
                   ${PROJECT_SOURCE_DIR} ${NORMALIS_PYTHON_ENVIRONMENT})
  set_tests_properties(python_${way} PROPERTIES
    LABELS python
    TIMEOUT 1800
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};SKBUILD_CMAKE_DEFINE=NORMALIS_WERROR=${NORMALIS_WERROR}")
endforeach()
