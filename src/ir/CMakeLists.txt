cairn_library(ir SOURCES assembly.cpp code_generator.cpp error_collector.cpp passes.cpp
              USES cairn_support dep::llvm_shared)
