// The C face of lld.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// Tells whether the link succeeded. lld prints its own messages.
bool run_lld(const char *const *args, int count);

// lld and LLVM would otherwise abort. The handler must not return.
void call_when_out_of_memory(void (*handler)(void));

#ifdef __cplusplus
}
#endif
