set(host_parts board_users child code_scan local_board local_host outlet streams system wire)
list(TRANSFORM host_parts APPEND .cpp OUTPUT_VARIABLE host_sources)
list(TRANSFORM host_parts APPEND .h OUTPUT_VARIABLE host_headers)

add_library(cairn_runtime STATIC ${host_sources})
target_include_directories(cairn_runtime PUBLIC ${PROJECT_SOURCE_DIR}/src)

# The agent is sent to machines that have nothing of cairn, so it is static and small.
add_executable(cairn-agent agent_main.cpp)
target_link_libraries(cairn-agent PRIVATE cairn_runtime)
if(NOT CAIRN_SANITIZERS)
  target_link_options(cairn-agent PRIVATE -static -s LINKER:--gc-sections)
endif()
set_target_properties(cairn-agent PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CAIRN_PRIVATE_DIR})

# It becomes part of users' programs, and runs before libc has started.
set(resident_sources resident_aarch64.cpp resident_attach.cpp resident_requests.cpp
                     resident_unwind.cpp resident_x86_64.cpp)
add_library(cairn-resident STATIC ${resident_sources})
target_include_directories(cairn-resident PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(cairn-resident PRIVATE -O2 -g0 -fno-builtin -fno-exceptions
                                              -fno-stack-protector -fno-sanitize=all)
set_target_properties(cairn-resident PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CAIRN_PRIVATE_DIR})

# For another architecture both are built on first use. The agent is one file then, which reads the
# headers once.
foreach(file IN ITEMS agent_main.cpp board.h host.h resident.h ${host_sources} ${host_headers}
                      ${resident_sources})
  configure_file(${file} ${CAIRN_PRIVATE_DIR}/runtime/${file} COPYONLY)
endforeach()
list(JOIN host_sources "\"\n#include \"" includes)
file(CONFIGURE OUTPUT ${CAIRN_PRIVATE_DIR}/runtime/agent.cpp
     CONTENT "#include \"${includes}\"\n#include \"agent_main.cpp\"\n")
