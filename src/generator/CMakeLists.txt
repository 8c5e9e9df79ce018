cairn_library(generator SOURCES generator_job.cpp program_files.cpp USES cairn_trace)
