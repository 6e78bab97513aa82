# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(embedding LANGUAGES C CXX Fortran)
find_package(fluxloop REQUIRED)

add_executable(step_c step.c)
add_executable(step_cpp step.cpp)
add_executable(step_fortran step.f90 ${fluxloop_FORTRAN_MODULE})
foreach(program step_c step_cpp step_fortran)
  target_link_libraries(${program} PRIVATE fluxloop::runtime)
endforeach()
