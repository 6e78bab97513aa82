# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(field_limit LANGUAGES CXX)
find_package(fluxloop REQUIRED COMPONENTS plugin)

add_library(field_limit MODULE field_limit.cpp)
target_link_libraries(field_limit PRIVATE fluxloop::plugin)
