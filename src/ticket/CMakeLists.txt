cairn_library(ticket SOURCES archive.cpp load_forecast.cpp shared_groups.cpp ticket.cpp
              USES cairn_support)
# For the ELF reader. The code beside it that needs zlib is dropped as unused.
set_property(TARGET dep::llvm_static APPEND PROPERTY INTERFACE_LINK_LIBRARIES
             ${LLVM_LIBRARY_DIR}/libLLVMObject.a dep::llvm_support -Wl,--gc-sections)

cairn_unit_test(ticket SOURCES ticket_test.cpp)
