#include "driver/lld.h"

#include <lld/Common/Driver.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>

LLD_HAS_DRIVER(elf)

// Stands in for the parts of LLVM that are not linked; see cmake/LLVM.cmake.
extern "C" void absent_from_llvm() {}

void call_when_out_of_memory(void (*handler)(void)) {
  llvm::install_out_of_memory_new_handler();
  llvm::install_bad_alloc_error_handler(
      [](void *function, const char *, bool) { reinterpret_cast<void (*)()>(function)(); },
      reinterpret_cast<void *>(handler));
}

bool run_lld(const char *const *args, int count) {
  auto result = lld::lldMain({args, static_cast<size_t>(count)}, llvm::outs(), llvm::errs(),
                             {{lld::Gnu, &lld::elf::link}});
  llvm::outs().flush();
  return result.retCode == 0;
}
