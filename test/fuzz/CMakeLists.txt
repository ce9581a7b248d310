# `./dev fuzz` builds and runs these.
function(add_fuzzer reader)
  add_executable(fuzz_${reader} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(fuzz_${reader} PRIVATE runtime_objects ${unwind_archive} ${lzma_archive})
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer -no-pie)
  set_target_properties(fuzz_${reader} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

add_fuzzer(mlir mlir.c mutate_words.c ${PROJECT_SOURCE_DIR}/driver/pipeline.c)
target_link_libraries(fuzz_mlir PRIVATE compiler)

add_fuzzer(mtx entries.c mutate_words.c)
add_fuzzer(tns entries.c mutate_words.c)
add_fuzzer(npy npy.c)
foreach(reader mtx tns npy)
  target_sources(fuzz_${reader} PRIVATE data_file.c)
  target_link_libraries(fuzz_${reader} PRIVATE program_objects)
  target_link_options(fuzz_${reader} PRIVATE LINKER:--wrap=fopen,--wrap=fclose,--gc-sections)
endforeach()
