cmake_minimum_required(VERSION 3.25)
project(cairn VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(CTest)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# Each folder depends only on folders above it.
add_subdirectory(src/support)
add_subdirectory(src/objcodec)
add_subdirectory(src/store)
add_subdirectory(src/job)
add_subdirectory(src/trace)
add_subdirectory(src/link)
add_subdirectory(src/fragments)
add_subdirectory(src/frontend)
add_subdirectory(src/server)
add_subdirectory(src/cli)
add_subdirectory(bench)

if(BUILD_TESTING)
  add_subdirectory(test)
endif()
