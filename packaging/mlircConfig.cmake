# find_package(mlirc) gives the targets mlirc::mlirc and mlirc::runtime, and these functions:
#
#   mlirc_add_library(NAME [SHARED] FILE... [OPTIONS FLAG...])
#     A library with the public functions of the .mlir files. Those who link it can include NAME.h.
#   mlirc_add_executable(NAME FILE... [ENTRY FUNCTION] [OPTIONS FLAG...])
#     An executable NAME in the current binary directory.

get_filename_component(mlirc_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET mlirc::mlirc)
  add_executable(mlirc::mlirc IMPORTED GLOBAL)
  set_target_properties(mlirc::mlirc PROPERTIES IMPORTED_LOCATION "${mlirc_PREFIX}/bin/mlirc")
  add_library(mlirc::runtime STATIC IMPORTED GLOBAL)
  set_target_properties(mlirc::runtime PROPERTIES
    IMPORTED_LOCATION "${mlirc_PREFIX}/lib/mlirc/libmlirc_runtime.a"
    INTERFACE_LINK_LIBRARIES "${mlirc_PREFIX}/lib/mlirc/libmlirc_builtins.a;m")
endif()

# Paths stay as they were written, since they show in the program's messages.
function(_mlirc_compile outputs sources)
  list(GET outputs 0 output)
  add_custom_command(OUTPUT ${outputs} COMMAND mlirc::mlirc ${sources} ${ARGN} -o "${output}"
    DEPENDS ${sources} mlirc::mlirc WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
endfunction()

function(mlirc_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;SHARED" "" OPTIONS)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.mlirc")
  file(MAKE_DIRECTORY "${folder}")
  set(outputs "${folder}/${name}.o" "${folder}/${name}.h")
  _mlirc_compile("${outputs}" "${arg_UNPARSED_ARGUMENTS}" -c "--emit-header=${folder}/${name}.h" ${arg_OPTIONS})
  if(arg_SHARED)
    add_library(${name} SHARED ${outputs})
    target_link_options(${name} PRIVATE LINKER:-z,nodelete) # its threads may be asleep in it
  else()
    add_library(${name} STATIC ${outputs})
  endif()
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(FILTER languages INCLUDE REGEX "^(C|CXX)$")
  list(GET languages 0 language)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE ${language})
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${name} PRIVATE mlirc::runtime)
endfunction()

function(mlirc_add_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" ENTRY OPTIONS)
  if(arg_ENTRY)
    list(APPEND arg_OPTIONS -e ${arg_ENTRY})
  endif()
  # A target cannot have the name of a file that is built, so the program is copied into place.
  set(program "${CMAKE_CURRENT_BINARY_DIR}/${name}.mlirc")
  _mlirc_compile("${program}" "${arg_UNPARSED_ARGUMENTS}" ${arg_OPTIONS})
  add_custom_target(${name} ALL DEPENDS "${program}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${program}" "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endfunction()
