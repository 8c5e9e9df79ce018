cairn_library(store
  SOURCES anchor.cpp catalog.cpp collector.cpp commit.cpp fault_guard.cpp files.cpp folder.cpp index.cpp
          packs.cpp record.cpp renewal.cpp repair.cpp store.cpp table.cpp table_audit.cpp
          table_pages.cpp table_reader.cpp use_log.cpp
  USES cairn_support dep::lmdb dep::zstd)
cairn_unit_test(store
  SOURCES collector_test.cpp concurrency_test.cpp fault_guard_test.cpp record_test.cpp
          repair_test.cpp store_test.cpp table_test.cpp)
