# Agreement with an independent tool. It needs Debian's python3-open3d: ctest -L peers

set(NORMALIS_PEER_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that can import open3d")
add_test(NAME peers_open3d
  COMMAND ${NORMALIS_PEER_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/agree_with_open3d.py
          $<TARGET_FILE:normalis_cli> ${NORMALIS_SHARED_DIR}/data/meshes)
set_tests_properties(peers_open3d PROPERTIES LABELS peers SKIP_RETURN_CODE 77 TIMEOUT 600)

# A test that needs the packages of package.json requires the fixture `npm_packages`, and finds them
# through NODE_PATH.
configure_file(package.json package.json COPYONLY)
configure_file(package-lock.json package-lock.json COPYONLY)
set(node_path NODE_PATH=${CMAKE_CURRENT_BINARY_DIR}/node_modules)
add_test(NAME peers_npm_packages COMMAND npm ci --ignore-scripts --no-audit --no-fund)
set_tests_properties(peers_npm_packages PROPERTIES
  LABELS peers FIXTURES_SETUP npm_packages TIMEOUT 600)

add_test(NAME peers_ezdxf
  COMMAND ${NORMALIS_PEER_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/agree_with_ezdxf.py
          $<TARGET_FILE:normalis_cli> ${NORMALIS_SHARED_DIR}/data/cad /usr/share/assimp/models/DXF)
set_tests_properties(peers_ezdxf PROPERTIES LABELS peers SKIP_RETURN_CODE 77 TIMEOUT 600)

add_test(NAME peers_viewer_page
  COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/viewer_page.js $<TARGET_FILE:normalis_cli>)
set_tests_properties(peers_viewer_page PROPERTIES
  LABELS peers FIXTURES_REQUIRED npm_packages ENVIRONMENT ${node_path} TIMEOUT 600)

add_test(NAME peers_gdaldem
  COMMAND ${NORMALIS_PEER_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/agree_with_gdaldem.py
          $<TARGET_FILE:normalis_cli> ${NORMALIS_SHARED_DIR}/data/terrain/jacksboro.pgm)
set_tests_properties(peers_gdaldem PROPERTIES LABELS peers SKIP_RETURN_CODE 77 TIMEOUT 600)

add_test(NAME peers_assimp
  COMMAND ${NORMALIS_PEER_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/agree_with_assimp.py
          $<TARGET_FILE:normalis_cli> /usr/share/assimp/models)
set_tests_properties(peers_assimp PROPERTIES LABELS peers SKIP_RETURN_CODE 77 TIMEOUT 600)

add_test(NAME peers_blender_bake
  COMMAND ${NORMALIS_PEER_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/agree_with_blender.py
          $<TARGET_FILE:normalis_cli> ${NORMALIS_SHARED_DIR}/data/meshes)
set_tests_properties(peers_blender_bake PROPERTIES
  LABELS peers ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench SKIP_RETURN_CODE 77 TIMEOUT 600)

add_test(NAME peers_baked_in_three
  COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/baked_in_three.js $<TARGET_FILE:normalis_cli>)
set_tests_properties(peers_baked_in_three PROPERTIES
  LABELS peers FIXTURES_REQUIRED npm_packages ENVIRONMENT ${node_path} TIMEOUT 600)

add_test(NAME peers_gltf_validator
  COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/gltf_validator.js $<TARGET_FILE:normalis_cli>
          ${PROJECT_SOURCE_DIR}/tests/cases ${PROJECT_SOURCE_DIR}/tests/fuzz/seeds
          ${NORMALIS_SHARED_DIR}/data /usr/share/assimp/models/glTF2 /usr/share/assimp/models/OBJ)
set_tests_properties(peers_gltf_validator PROPERTIES
  LABELS peers FIXTURES_REQUIRED npm_packages ENVIRONMENT ${node_path} TIMEOUT 1200)

add_test(NAME peers_lit_in_three
  COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/lit_in_three.js $<TARGET_FILE:normalis_cli>
          ${NORMALIS_SHARED_DIR}/data)
set_tests_properties(peers_lit_in_three PROPERTIES
  LABELS peers FIXTURES_REQUIRED npm_packages ENVIRONMENT ${node_path} TIMEOUT 1200)

add_test(NAME peers_blender_light
  COMMAND ${NORMALIS_PEER_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/lit_as_in_blender.py
          $<TARGET_FILE:normalis_cli> ${NORMALIS_SHARED_DIR}/data/levels/CornellBox-Original.obj)
set_tests_properties(peers_blender_light PROPERTIES
  LABELS peers ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench/commands SKIP_RETURN_CODE 77
  TIMEOUT 600)
