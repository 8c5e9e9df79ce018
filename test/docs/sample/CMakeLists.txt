cmake_minimum_required(VERSION 3.21)
project(sample C CXX)
add_executable(app main.cc util.c)
