add_library(cairn_runtime STATIC board_users.cpp child.cpp code_scan.cpp local_board.cpp
                                 local_host.cpp system.cpp)
target_include_directories(cairn_runtime PUBLIC ${PROJECT_SOURCE_DIR}/src)
