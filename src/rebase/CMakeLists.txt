cairn_library(rebase SOURCES debug_info.cpp depfile.cpp messages.cpp move.cpp USES cairn_ticket)
cairn_unit_test(rebase SOURCES rebase_test.cpp)
