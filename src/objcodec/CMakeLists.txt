set(sources abbreviations.cpp columns.cpp delta.cpp die_reader.cpp die_writer.cpp elf_join.cpp
            elf_split.cpp lists.cpp relocations.cpp sections.cpp sketch.cpp small_sections.cpp
            string_table.cpp symbols.cpp)
cairn_library(objcodec SOURCES ${sources} USES cairn_support dep::zstd)
cairn_unit_test(objcodec SOURCES columns_test.cpp delta_test.cpp elf_columns_test.cpp)

add_executable(round_trip EXCLUDE_FROM_ALL round_trip.cpp)
target_link_libraries(round_trip PRIVATE cairn_objcodec dep::llvm_shared)

# For scripts/fuzz.
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
cairn_library(objcodec_fuzzed SOURCES ${sources} USES cairn_support dep::zstd)
set_target_properties(cairn_objcodec_fuzzed PROPERTIES EXCLUDE_FROM_ALL ON
                                                       EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(cairn_objcodec_fuzzed PUBLIC -O1 -gline-tables-only ${sanitizers})
foreach(fuzzer split_fuzzer join_fuzzer)
  add_executable(${fuzzer} EXCLUDE_FROM_ALL ${fuzzer}.cpp)
  target_link_libraries(${fuzzer} PRIVATE cairn_objcodec_fuzzed dep::llvm_static ${sanitizers})
endforeach()
