// The C face of lld.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// Tells whether the link succeeded. lld prints its own messages.
bool run_lld(const char *const *args, int count);

#ifdef __cplusplus
}
#endif
