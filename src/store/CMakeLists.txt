cairn_library(store
  SOURCES catalog.cpp collector.cpp commit.cpp fault_guard.cpp files.cpp folder.cpp index.cpp
          packs.cpp record.cpp renewal.cpp repair.cpp store.cpp table.cpp table_audit.cpp
          use_log.cpp
  USES cairn_support dep::lmdb dep::zstd)
cairn_unit_test(store SOURCES store_test.cpp)
