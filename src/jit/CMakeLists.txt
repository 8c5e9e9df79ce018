# The launcher's part, which loads no LLVM.
cairn_library(jit_client SOURCES image_folder.cpp image_record.cpp loose_sources.cpp plan.cpp
                                 start.cpp
              USES cairn_recipe cairn_runtime)

cairn_library(jit
  SOURCES background.cpp board_linker.cpp board_memory.cpp builder.cpp callees.cpp compiler.cpp
          crash_report.cpp debug_list.cpp heat.cpp image.cpp instance.cpp laziness.cpp ledger.cpp
          library_calls.cpp naming.cpp outline.cpp plan_linker.cpp prepared_module.cpp program.cpp
          promoter.cpp repertoire.cpp session.cpp shelf.cpp shortcuts.cpp signals.cpp skeleton.cpp
          stubs.cpp supervisor.cpp traits.cpp unit.cpp version.cpp watcher.cpp
  USES cairn_jit_client cairn_jit_remote cairn_fragments)
cairn_unit_test(jit SOURCES arena_test.cpp outline_test.cpp)

cairn_library(jit_remote SOURCES agent_command.cpp agent_host.cpp agent_program.cpp remote_board.cpp
                                 remote_host.cpp sandbox.cpp
              USES cairn_recipe cairn_runtime)

cairn_unit_test(jit_remote SOURCES remote_host_test.cpp)
if(BUILD_TESTING)
  add_executable(jit_remote_guest remote_test_guest.cpp)
  target_link_libraries(jit_remote_guest PRIVATE cairn_runtime)
  add_dependencies(jit_remote_test cairn-agent jit_remote_guest)
  target_compile_definitions(jit_remote_test PRIVATE CAIRN_GUEST="$<TARGET_FILE:jit_remote_guest>"
                                                     CAIRN_PRIVATE_DIR="${CAIRN_PRIVATE_DIR}")
endif()
