cmake_minimum_required(VERSION 3.20)
project(mlirc VERSION 0.1.0 DESCRIPTION "A native compiler for MLIR" LANGUAGES C CXX)

option(MLIRC_WERROR "Treat warnings as errors" OFF)
option(MLIRC_SANITIZE "Check mlirc with ASan and UBSan, and build for libFuzzer; needs Clang" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra $<$<BOOL:${MLIRC_WERROR}>:-Werror> -ffunction-sections)
add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR})
if(MLIRC_SANITIZE)
  add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link
    -fno-sanitize-recover=all -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/test/fuzz/unchecked.txt)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/LLVM.cmake)
include(cmake/Runtime.cmake)

file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS frontend/*.c lower/*.c codegen/*.c)
add_library(compiler OBJECT ${compiler_sources})
target_link_libraries(compiler PUBLIC llvm ${unwind_archive} ${lzma_archive})
target_link_options(compiler PUBLIC LINKER:--wrap=__register_frame) # see codegen/jit_unwind.c

file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.c driver/*.cpp)
add_executable(mlirc ${driver_sources})
target_link_libraries(mlirc PRIVATE compiler runtime_objects program_objects builtins)
target_compile_definitions(mlirc PRIVATE MLIRC_VERSION="${PROJECT_VERSION}"
  LIBC_DIRECTORY="${LIBC_DIRECTORY}" DYNAMIC_LINKER="${DYNAMIC_LINKER}")
# The JIT finds the runtime among the program's own dynamic symbols, as libc does ASan's malloc.
target_link_options(mlirc PRIVATE LINKER:--export-dynamic ${LLVM_ABSENT_SYMBOLS}
  $<$<NOT:$<BOOL:${MLIRC_SANITIZE}>>:LINKER:--exclude-libs,ALL>)
add_dependencies(mlirc mlirc_runtime mlirc_program)
add_custom_command(TARGET mlirc POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink mlirc $<TARGET_FILE_DIR:mlirc>/mlirc-opt
  COMMAND ${CMAKE_COMMAND} -E create_symlink mlirc $<TARGET_FILE_DIR:mlirc>/mlirc-runner)

include(cmake/Install.cmake)

enable_testing()
add_subdirectory(test)
