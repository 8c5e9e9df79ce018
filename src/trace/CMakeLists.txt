# The shim is loaded into every process of a compiler, so it needs nothing but libc. It is always
# optimised, since its dlopen must end in a tail call.
add_library(cairn_trace_shim MODULE shim_files.cpp shim_log.cpp shim_process.cpp
                                    shim_swap.cpp)
target_include_directories(cairn_trace_shim PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(cairn_trace_shim PRIVATE -O2 -fno-exceptions -fno-rtti -fno-sanitize=all
                                                -fvisibility=hidden)
target_link_options(cairn_trace_shim PRIVATE -nostdlib++ -fno-sanitize=all
                    LINKER:--as-needed,--no-undefined,--gc-sections,-z,now)
target_link_libraries(cairn_trace_shim PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(cairn_trace_shim PROPERTIES OUTPUT_NAME cairn-trace
                                                  LIBRARY_OUTPUT_DIRECTORY ${CAIRN_PRIVATE_DIR})

cairn_library(trace SOURCES assembler_reads.cpp attended_run.cpp inputs.cpp noise.cpp outputs.cpp
                            precompiled.cpp prefix_executor.cpp preload.cpp programs.cpp
                            searched_names.cpp trace.cpp traced_executor.cpp variables.cpp
              USES cairn_job)
add_dependencies(cairn_trace cairn_trace_shim)

cairn_unit_test(trace SOURCES assembler_reads_test.cpp inputs_test.cpp outputs_test.cpp
                              programs_test.cpp searched_names_test.cpp trace_test.cpp
                              variables_test.cpp)
if(BUILD_TESTING)
  target_compile_definitions(trace_test PRIVATE CAIRN_TRACE_SHIM="$<TARGET_FILE:cairn_trace_shim>")
endif()
