if(MLIRC_SANITIZE)
  add_subdirectory(fuzz)
endif()

find_program(LIT lit HINTS ${LLVM_ROOT}/bin)
find_library(CMOCKA cmocka)
find_package(Python3 COMPONENTS Interpreter)
if(NOT LIT OR NOT CMOCKA OR NOT Python3_FOUND)
  message(STATUS "The tests need lit, FileCheck, cmocka and Python 3, so they are left out.")
  return()
endif()

add_test(NAME lit COMMAND ${Python3_EXECUTABLE} ${LIT} -sv ${CMAKE_CURRENT_SOURCE_DIR}
  -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_ROOT} -Dcc=${CMAKE_C_COMPILER} -Dsanitize=${MLIRC_SANITIZE})
set_tests_properties(lit PROPERTIES TIMEOUT 900)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_sources})
target_link_libraries(unit_tests PRIVATE compiler runtime_objects ${CMOCKA})
set_target_properties(unit_tests PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY .)
add_test(NAME unit COMMAND unit_tests)
