cairn_library(generator SOURCES depfile.cpp generator_job.cpp program_files.cpp USES cairn_trace)
cairn_unit_test(generator SOURCES depfile_test.cpp)
