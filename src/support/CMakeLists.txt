cairn_library(support SOURCES channel.cpp cpu_x86_64.cpp depfile.cpp digest.cpp error.cpp file.cpp
                              memory.cpp process.cpp serial.cpp units.cpp)
cairn_unit_test(support SOURCES channel_test.cpp depfile_test.cpp serial_test.cpp units_test.cpp)
