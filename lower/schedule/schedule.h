// The ways to turn a linalg.generic on memrefs into loops.
#pragma once

#include "lower/emit/structured.h"
#include "lower/passes.h"

// The builder stands before the op. Tells whether the strategy applied; the caller erases the op.
typedef bool Strategy(Builder *b, Op *generic, const LowerOptions *options);

Strategy schedule_contraction;

// Always applies.
Strategy schedule_loops;
