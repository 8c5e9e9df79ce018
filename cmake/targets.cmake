# How cairn's libraries and their unit tests are declared.

add_compile_options(-Wall -Wextra -Werror -Wno-missing-designated-field-initializers
                    -Wno-missing-field-initializers -ffunction-sections -fdata-sections)

set(CAIRN_SANITIZERS "" CACHE STRING "As for -fsanitize=, such as address,undefined")
if(CAIRN_SANITIZERS)
  add_compile_options(-fsanitize=${CAIRN_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${CAIRN_SANITIZERS})
endif()

# The launcher finds its private files at ../lib/cairn, here and once installed.
set(CAIRN_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/cairn)

# cairn_library(NAME SOURCES file... [USES target...])
function(cairn_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(cairn_${name} STATIC ${arg_SOURCES})
  target_include_directories(cairn_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(cairn_${name} PUBLIC dep::llvm_headers ${arg_USES})
endfunction()

# cairn_unit_test(NAME SOURCES file... [USES target...]) tests the library NAME.
function(cairn_unit_test name)
  if(NOT BUILD_TESTING)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name}_test ${arg_SOURCES})
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE cairn_${name} ${arg_USES} dep::llvm_static
                                             GTest::gmock GTest::gtest_main)
  add_test(NAME unit/${name} COMMAND ${name}_test)
endfunction()

# Adds functionModeRevision() to a library. It changes with any source that can shape a fragment or
# an assembled object.
function(cairn_define_function_mode_revision library)
  set(src ${PROJECT_SOURCE_DIR}/src)
  file(GLOB sources CONFIGURE_DEPENDS ${src}/support/* ${src}/ir/* ${src}/fragments/*
                                      ${src}/frontend/*)
  list(FILTER sources INCLUDE REGEX "/[a-z0-9_]+\\.(cpp|h)$")
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  list(APPEND sources ${src}/job/fragments.h)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/function_mode_revision.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/function_mode_revision.cpp)
  add_custom_command(OUTPUT ${output}
                     COMMAND ${CMAKE_COMMAND} "-DSOURCES=${sources}" -DOUTPUT=${output} -P ${script}
                     DEPENDS ${sources} ${script} VERBATIM)
  target_sources(${library} PRIVATE ${output})
endfunction()
