// The globals of ml_program, which hold values, as memref globals.
#pragma once

#include "lower/emit/memory.h"

// Replaces a load or store. The global must not have been lowered yet.
void lower_global_access(Builder *b, Op *access);
void lower_global(Builder *b, Op *global);
