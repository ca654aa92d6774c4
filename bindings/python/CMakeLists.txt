# The extension of the Python package, with the core inside it. pyproject.toml drives this.

find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
normalis_require("${Python_FOUND}" "Python's header" python3-dev "")

Python_add_library(normalis_python MODULE WITH_SOABI arguments.c module.c)
normalis_target_defaults(normalis_python)
set_target_properties(normalis_python PROPERTIES OUTPUT_NAME _core C_VISIBILITY_PRESET hidden)
target_link_libraries(normalis_python PRIVATE
  normalis::normalis $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
# Another copy of the library in the same process must not take this one's calls.
target_link_options(normalis_python PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS normalis_python DESTINATION normalis COMPONENT python EXCLUDE_FROM_ALL)
