# The target `llvm`: LLVM 22 and lld, linked statically, which halves mlirc's start-up time.
# Set LLVM_PREFIX if llvm-config-22 is not on the PATH.

find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config HINTS ${LLVM_PREFIX}/bin NAMES_PER_DIR REQUIRED)

function(llvm_config variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

llvm_config(LLVM_VERSION --version)
if(NOT LLVM_VERSION MATCHES "^22\\.")
  message(FATAL_ERROR "mlirc needs LLVM 22, but ${LLVM_CONFIG} is ${LLVM_VERSION}. Set LLVM_PREFIX.")
endif()
llvm_config(LLVM_ROOT --prefix)
llvm_config(LLVM_LIBRARY_DIR --libdir)
llvm_config(LLVM_INCLUDE_DIR --includedir)
llvm_config(all_targets --targets-built)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS codegen/targets.def)
file(STRINGS codegen/targets.def used_targets REGEX "^ARCHITECTURE")
list(TRANSFORM used_targets REPLACE "^ARCHITECTURE.([A-Za-z0-9]+),.*" "\\1")
llvm_config(libraries --link-static --libs orcjit orcdebugging passes lto option dtlto ${used_targets})
list(FILTER libraries EXCLUDE REGEX Polly)

# lld sets up Polly and every target for link-time optimization, which mlirc never asks of it.
# These options send those calls to an empty function in driver/lld.cpp.
list(REMOVE_ITEM all_targets ${used_targets})
set(LLVM_ABSENT_SYMBOLS _Z18getPollyPluginInfov)
foreach(target ${all_targets})
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
    list(APPEND LLVM_ABSENT_SYMBOLS LLVMInitialize${target}${part})
  endforeach()
endforeach()
list(TRANSFORM LLVM_ABSENT_SYMBOLS REPLACE ".+" "LINKER:--defsym=\\0=absent_from_llvm")

add_library(llvm INTERFACE)
target_include_directories(llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIR})
target_link_directories(llvm INTERFACE ${LLVM_LIBRARY_DIR})
target_link_libraries(llvm INTERFACE lldELF lldCommon ${libraries} libz.a libzstd.a m)
target_link_options(llvm INTERFACE -B${LLVM_ROOT}/bin -fuse-ld=lld -no-pie -static-libstdc++
  -static-libgcc LINKER:--gc-sections LINKER:--script=${CMAKE_CURRENT_LIST_DIR}/startup.ld)
