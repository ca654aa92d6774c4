# A user's project. It enables only C++, and c/ adds C. With GIT_URL it fetches Normalis, under
# fast-math flags of its own; without, it finds an installed copy.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(GIT_URL)
  add_compile_options(-Ofast -ffast-math)
  add_link_options(-Ofast -ffast-math)
  include(FetchContent)
  FetchContent_Declare(normalis GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(normalis)
  if(CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "Normalis changed its parent's build type")
  endif()
else()
  find_package(normalis ${VERSION} REQUIRED)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

function(add_consumers language source)
  add_executable(${language}_static ${source})
  target_link_libraries(${language}_static PRIVATE normalis::normalis)
  add_executable(${language}_shared ${source})
  target_link_libraries(${language}_shared PRIVATE normalis::shared)
endfunction()

configure_file(consumer.c consumer.cpp COPYONLY)
add_consumers(cxx ${PROJECT_BINARY_DIR}/consumer.cpp)
add_subdirectory(c)
