# The big-store benchmark builds this when it needs it.
add_executable(fill_store EXCLUDE_FROM_ALL fill_store.cpp)
target_link_libraries(fill_store PRIVATE cairn_store dep::llvm_static)
set_target_properties(fill_store PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
