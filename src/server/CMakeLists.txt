# All that needs no clang: the launcher's half, and the table of checkpoints.
cairn_library(server_client
  SOURCES checkpoint_table.cpp control.cpp embedded_executor.cpp stored_modules.cpp
          worker_launch.cpp
  USES cairn_daemon cairn_job)
cairn_library(server SOURCES compiler_files.cpp prefault.cpp runner.cpp server.cpp
              USES cairn_server_client cairn_frontend)
cairn_unit_test(server_client SOURCES checkpoint_table_test.cpp)
