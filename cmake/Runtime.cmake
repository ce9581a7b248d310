# The runtime, as objects for mlirc's JIT and as archives in lib/mlirc for executables, and the
# places where lld finds glibc.

set(runtime_directory ${PROJECT_BINARY_DIR}/lib/mlirc)

file(GLOB runtime_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/*.c)
list(FILTER runtime_sources EXCLUDE REGEX "/main\\.c$")
add_library(runtime_objects OBJECT ${runtime_sources})
add_library(mlirc_runtime STATIC $<TARGET_OBJECTS:runtime_objects>)
add_library(mlirc_main STATIC runtime/main.c)
target_compile_options(runtime_objects PRIVATE -O2)
set_target_properties(runtime_objects mlirc_runtime mlirc_main PROPERTIES
  POSITION_INDEPENDENT_CODE ON ARCHIVE_OUTPUT_DIRECTORY ${runtime_directory})

# libgcc lacks some of the helpers that LLVM calls, such as those for bf16.
file(GLOB builtins
  ${LLVM_LIBRARY_DIR}/clang/22/lib/linux/libclang_rt.builtins-${CMAKE_SYSTEM_PROCESSOR}.a
  ${LLVM_LIBRARY_DIR}/clang/22/lib/${CMAKE_SYSTEM_PROCESSOR}-*/libclang_rt.builtins.a)
if(NOT builtins)
  message(FATAL_ERROR "mlirc needs the compiler-rt builtins of LLVM 22 (libclang-rt-22-dev).")
endif()
list(GET builtins 0 builtins)
configure_file(${builtins} ${runtime_directory}/libmlirc_builtins.a COPYONLY)

# The JIT finds them through a table, for which builtins.def has a row for each.
execute_process(COMMAND ${CMAKE_NM} --extern-only --defined-only ${builtins}
  OUTPUT_VARIABLE rows ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] __(emutls_get_address|[a-z0-9]+)\n" rows "${rows}")
list(FILTER rows EXCLUDE REGEX eprintf)
list(REMOVE_DUPLICATES rows)
list(TRANSFORM rows REPLACE " . (.+)\n" "BUILTIN(\\1)\n")
string(JOIN "" rows ${rows})
file(CONFIGURE OUTPUT generated/builtins.def CONTENT "${rows}")
add_library(builtins INTERFACE)
target_include_directories(builtins INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(builtins INTERFACE ${builtins})

find_file(start_file Scrt1.o PATHS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH REQUIRED)
get_filename_component(LIBC_DIRECTORY ${start_file} DIRECTORY)
set(dynamic_linker_x86_64 /lib64/ld-linux-x86-64.so.2)
set(dynamic_linker_aarch64 /lib/ld-linux-aarch64.so.1)
set(DYNAMIC_LINKER ${dynamic_linker_${CMAKE_SYSTEM_PROCESSOR}})
