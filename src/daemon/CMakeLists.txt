cairn_library(daemon SOURCES address.cpp life.cpp limits.cpp USES cairn_support)
