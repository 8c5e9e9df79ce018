# A calculator in C and C++: the project that scripts/demo builds, and that the differential
# benchmark edits at random. For the latter it uses many features of the preprocessor and the
# languages, and it draws a few warnings under -Wall on purpose.
cmake_minimum_required(VERSION 3.16)
project(calc LANGUAGES C CXX)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)

add_executable(calc src/bits.c src/lexer.c src/builtins.cpp src/evaluate.cpp src/main.cpp
                    src/parser.cpp src/print.cpp)
target_include_directories(calc PRIVATE include)
