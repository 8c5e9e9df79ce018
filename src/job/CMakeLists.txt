cairn_library(job SOURCES bypass.cpp command.cpp display.cpp fact.cpp file_digests.cpp
              USES cairn_store)
