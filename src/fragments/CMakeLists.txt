cairn_library(fragments
  SOURCES assembly.cpp backend.cpp census.cpp data_module.cpp debug_assembly.cpp debug_stubs.cpp
          debug_survey.cpp description_reader.cpp dwarf_sections.cpp elf_reader.cpp elf_writer.cpp
          entry_writer.cpp fingerprint.cpp function_entries.cpp ir_writer.cpp liveness.cpp
          loose_numbers.cpp module_copier.cpp object_emitter.cpp object_merger.cpp obstacle.cpp
          sharing.cpp skeleton.cpp spread.cpp suitability.cpp supply.cpp symbols.cpp
          unit_compiler.cpp warnings.cpp
  USES cairn_ir cairn_job)
cairn_unit_test(fragments SOURCES elf_object_test.cpp fingerprint_test.cpp suitability_test.cpp)
