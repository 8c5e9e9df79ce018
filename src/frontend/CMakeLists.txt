cairn_library(frontend
  SOURCES
    ast_files.cpp
    backend_gate.cpp
    checkpointer.cpp
    clang_internals.cpp
    compiler_proper.cpp
    driver.cpp
    embedded_compiler.cpp
    function_mode.cpp
    implicit_modules.cpp
    include_recorder.cpp
    ir_edits.cpp
    libc_watch.cpp
    line_macros.cpp
    memory_file.cpp
    module_cache.cpp
    module_folder.cpp
    path_watch.cpp
    placement.cpp
    recording_file_system.cpp
    replay_file_system.cpp
    rooms.cpp
    source_buffer.cpp
    source_checksums.cpp
    surroundings.cpp
  USES cairn_fragments dep::clang_shared)
set_source_files_properties(clang_internals.cpp PROPERTIES COMPILE_OPTIONS -fno-access-control)
cairn_unit_test(frontend SOURCES placement_test.cpp)
