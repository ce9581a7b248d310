// Handing text to the runtime.
#pragma once

#include "lower/emit/memory.h"

// The address, as an index, of a C string.
Value *text_address(Builder *b, const char *text);
