// --sanitize: checks, at run time, of what a program otherwise only promises.
#pragma once

#include "lower/passes.h"

// Needs the program as the user wrote it. Puts a check before each op that takes an index, a slice
// or a cast on trust, and before each use of a buffer that may have been freed.
Pass sanitize;
