// A rule rewrites the text of an older op, from after its name, as today's. What follows the
// matched part, such as a region, is left as it is.
//
// A pattern is words with spaces between them:
//   %a    a value               "a    a string, without its quotes
//   !a    a type                {a}   an attribute dictionary, or nothing
//   #a    one word or number    $a    everything up to the next word of the pattern
//   ?a    a word, or nothing    *a    types with commas between them
//   ~word only if that word does not come next
//   anything else stands for itself
//
// In the replacement, those names stand for the text that they matched, and `@name(hole)` for what
// a function makes of it.
#pragma once

#include "frontend/text/older/older.h"

struct Rule {
  const char *name; // in quotes for the generic form
  const char *pattern, *replacement;
  const char *advice;       // in place of a replacement, for what has no successor
  bool after_typed_pointer; // spares today's commonest ops the look ahead
};

typedef struct {
  Bytes name;
  Parser start;
  const char *end; // the token after it
} Hole;

typedef struct Rewrite Rewrite;

// Returns NULL if the rule does not apply after all. `hole` may be NULL.
typedef struct {
  const char *name;
  const char *(*apply)(Rewrite *r, const Hole *hole);
} RuleFunction;

// Both lists end with a row that has no name.
typedef struct {
  const Rule *rules;
  const RuleFunction *functions;
} RuleSet;

extern const RuleSet older_shared, older_core, older_linalg, older_vector, older_sparse, older_llvm;

enum { MOST_HOLES = 10 };

struct Rewrite {
  Context *ctx;
  Parser *p; // at the op's name
  Hole holes[MOST_HOLES];
  int hole_count;
  const char *last_type; // of the value that a function defined, for a later one
  Text before, after;    // ops that go round the rewritten one
};

typedef LIST(Hole) Holes;

const Hole *hole_named(const Rewrite *r, const char *name);
const char *hole_text(const Hole *hole);
const Type *hole_type(const Hole *hole);

// NULL if the value is not yet defined.
const Value *hole_value(const Hole *hole);

// DYNAMIC unless it is a value that is a constant integer.
int64_t hole_constant(const Hole *hole);

// The attribute of this name in a dictionary, or NULL.
const Attr *hole_attr(const Hole *dict, const char *name);

// The parts between commas.
Holes hole_items(const Hole *hole);

// A name for a value that the file cannot have.
const char *fresh_value(Rewrite *r);

// Puts an op before the rewritten one, and returns the name of its result.
PRINTF_LIKE(2) const char *define(Rewrite *r, const char *pattern, ...);

// With commas between them.
const char *joined(Context *ctx, Names items);
