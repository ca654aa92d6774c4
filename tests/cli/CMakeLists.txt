# The command, run as a user runs it.

normalis_add_test(cli_test
  SOURCES bake_test.c check_test.c command_test.c formats_test.c level_test.c shading_test.c shell.c
          terrain_test.c view_test.c visible_test.c
  LIBRARIES io_test_support normalis::image)
target_compile_definitions(cli_test PRIVATE COMMAND_DIR="$<TARGET_FILE_DIR:normalis_cli>")
add_dependencies(cli_test normalis_cli)
