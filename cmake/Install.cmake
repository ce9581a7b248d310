# What `cmake --install` and CPack install. Every path between the files is relative, so the prefix
# can be moved. mlirc finds its runtime at ../lib/mlirc.

# gdb finds JIT code through two symbols, which CMake has no way to tell `strip` to keep.
file(GENERATE OUTPUT generated/strip
  CONTENT "#!/bin/sh\nexec '${CMAKE_STRIP}' -K __jit_debug_descriptor -K __jit_debug_register_code \"$@\"\n"
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
set(CMAKE_STRIP ${PROJECT_BINARY_DIR}/generated/strip)

install(TARGETS mlirc RUNTIME DESTINATION bin)
install(FILES $<TARGET_FILE_DIR:mlirc>/mlirc-opt $<TARGET_FILE_DIR:mlirc>/mlirc-runner DESTINATION bin)
install(DIRECTORY ${runtime_directory} DESTINATION lib)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(generated/mlircConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES packaging/mlircConfig.cmake ${PROJECT_BINARY_DIR}/generated/mlircConfigVersion.cmake
  DESTINATION lib/cmake/mlirc)
configure_file(packaging/mlirc.pc.in generated/mlirc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/generated/mlirc.pc DESTINATION lib/pkgconfig)

install(FILES packaging/mlirc.1 DESTINATION share/man/man1)
foreach(program mlirc mlirc-opt mlirc-runner)
  install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME ${program})
endforeach()
install(DIRECTORY docs examples DESTINATION share/doc/mlirc)
install(FILES README.md packaging/LICENSES DESTINATION share/doc/mlirc)
install(FILES packaging/LICENSES DESTINATION share/doc/mlirc RENAME copyright)
# Objects for another architecture need the runtime built for it.
install(DIRECTORY runtime DESTINATION share/mlirc PATTERN program EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_PACKAGE_DESCRIPTION
  "mlirc runs a .mlir file at any level, from sparse tensors down to the llvm\ndialect, or makes an executable or a library of it. You name no passes.")
set(CPACK_PACKAGE_CONTACT "The mlirc project")
set(CPACK_PACKAGE_FILE_NAME mlirc-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.35), libc6-dev") # for the files that start a program
include(CPack)
