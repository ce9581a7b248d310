# cmake -B build -DCMAKE_PREFIX_PATH=/where/mlirc/is/installed && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(example C)

find_package(mlirc REQUIRED)

# A library with the header dense.h, and a C program that calls it.
mlirc_add_library(dense ../c-caller/dense.mlir)
add_executable(caller ../c-caller/main.c)
target_link_libraries(caller PRIVATE dense)

# A program with no C in it, which takes its arguments from --input.
mlirc_add_executable(multiply ../python-caller/matmul.mlir ENTRY matmul)
