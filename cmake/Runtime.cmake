# The runtime, as objects for mlirc's JIT and as archives in lib/mlirc for executables, and the
# places where lld finds glibc.

set(runtime_directory ${PROJECT_BINARY_DIR}/lib/mlirc)

# Adds the objects NAME_objects, and the archive libmlirc_NAME.a, which never has sanitizers or debug
# information, and so shares the objects only in a plain build.
function(add_runtime_part name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(${name}_objects OBJECT ${sources})
  if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT MLIRC_SANITIZE)
    set(sources $<TARGET_OBJECTS:${name}_objects>)
  endif()
  add_library(mlirc_${name} STATIC ${sources} ${ARGN})
  target_compile_options(mlirc_${name} PRIVATE -g0 $<$<BOOL:${MLIRC_SANITIZE}>:-fno-sanitize=all>)
  foreach(target ${name}_objects mlirc_${name})
    target_compile_options(${target} PRIVATE -O2 -fdata-sections)
    set_target_properties(${target} PROPERTIES
      POSITION_INDEPENDENT_CODE ON ARCHIVE_OUTPUT_DIRECTORY ${runtime_directory})
  endforeach()
endfunction()

add_runtime_part(runtime runtime)
add_runtime_part(program runtime/program runtime/program/main.c)

# libunwind, and what it needs, go into every executable.
foreach(name unwind lzma)
  find_library(${name}_archive lib${name}.a REQUIRED)
  add_custom_command(OUTPUT ${runtime_directory}/libmlirc_${name}.a DEPENDS ${${name}_archive}
    COMMAND ${CMAKE_OBJCOPY} --strip-debug -D ${${name}_archive} ${runtime_directory}/libmlirc_${name}.a)
  target_sources(mlirc_program PRIVATE ${runtime_directory}/libmlirc_${name}.a)
endforeach()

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

find_file(start_file crt1.o PATHS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH REQUIRED)
get_filename_component(LIBC_DIRECTORY ${start_file} DIRECTORY)
set(dynamic_linker_x86_64 /lib64/ld-linux-x86-64.so.2)
set(dynamic_linker_aarch64 /lib/ld-linux-aarch64.so.1)
set(DYNAMIC_LINKER ${dynamic_linker_${CMAKE_SYSTEM_PROCESSOR}})
