cairn_library(objcodec
  SOURCES abbreviations.cpp delta.cpp die_reader.cpp die_writer.cpp elf_join.cpp elf_split.cpp lists.cpp
          relocations.cpp sections.cpp sketch.cpp small_sections.cpp string_table.cpp symbols.cpp
  USES cairn_support dep::zstd)
