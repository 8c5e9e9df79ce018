cairn_library(cli SOURCES dispatcher.cpp exec.cpp inspect.cpp installation.cpp launch.cpp
                          maintain.cpp materialize.cpp print_link.cpp print_objects.cpp run.cpp
                          start_tuner.cpp stats.cpp subcommands.cpp
              USES cairn_remote_client cairn_server_client cairn_link cairn_generator
                   cairn_jit_client CLI11::CLI11)
target_compile_definitions(cairn_cli PRIVATE CAIRN_VERSION="${PROJECT_VERSION}"
                                             CAIRN_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")

add_executable(cairn-worker worker_main.cpp)
target_link_libraries(cairn-worker PRIVATE cairn_server)
# It finds its libraries where clang does.
set_target_properties(cairn-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CAIRN_PRIVATE_DIR}
                                              BUILD_RPATH ${LLVM_LIBRARY_DIR})

add_executable(cairn-jit jit_main.cpp)
target_link_libraries(cairn-jit PRIVATE cairn_jit dep::clang_options)
target_link_options(cairn-jit PRIVATE LINKER:--gc-sections)
set_target_properties(cairn-jit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CAIRN_PRIVATE_DIR}
                                           BUILD_RPATH ${LLVM_LIBRARY_DIR})

add_executable(cairn-tuner tuner_main.cpp)
target_link_libraries(cairn-tuner PRIVATE cairn_tune dep::clang_shared)
target_link_options(cairn-tuner PRIVATE LINKER:--gc-sections)
set_target_properties(cairn-tuner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CAIRN_PRIVATE_DIR}
                                             BUILD_RPATH ${LLVM_LIBRARY_DIR})

add_executable(cairn-courier courier_main.cpp)
target_link_libraries(cairn-courier PRIVATE cairn_remote dep::llvm_static)
target_link_options(cairn-courier PRIVATE LINKER:--gc-sections)
set_target_properties(cairn-courier PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CAIRN_PRIVATE_DIR})

# A hit is over in less time than loading one shared library takes.
add_executable(cairn main.cpp)
target_link_libraries(cairn PRIVATE cairn_cli dep::llvm_static)
target_link_options(cairn PRIVATE LINKER:--gc-sections)
if(NOT CAIRN_SANITIZERS) # Their runtimes need the dynamic loader.
  target_link_options(cairn PRIVATE -static)
endif()
set_target_properties(cairn PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(cairn cairn-agent cairn-courier cairn-jit cairn-resident cairn-tuner cairn-worker)
