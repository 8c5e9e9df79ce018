cairn_library(store
  SOURCES anchor.cpp buffer.cpp catalog.cpp collector.cpp commit.cpp family.cpp fault_guard.cpp
          files.cpp folder.cpp index.cpp loader.cpp packer.cpp packs.cpp record.cpp renewal.cpp
          repair.cpp store.cpp table.cpp table_audit.cpp table_pages.cpp table_reader.cpp
          use_log.cpp
  USES cairn_objcodec dep::lmdb)
cairn_unit_test(store
  SOURCES collector_test.cpp concurrency_test.cpp delta_test.cpp fault_guard_test.cpp
          record_test.cpp repair_test.cpp store_test.cpp table_test.cpp)
