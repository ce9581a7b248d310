// Finding dialects, ops and enumerations.
#include "frontend/ir/schema.h"

#define EACH_DIALECT(X)                                                                            \
  X(affine)                                                                                        \
  X(arith)                                                                                         \
  X(bufferization)                                                                                 \
  X(builtin)                                                                                       \
  X(cf)                                                                                            \
  X(complex)                                                                                       \
  X(func)                                                                                          \
  X(index)                                                                                         \
  X(linalg)                                                                                        \
  X(llvm)                                                                                          \
  X(math)                                                                                          \
  X(memref)                                                                                        \
  X(ml_program)                                                                                    \
  X(omp)                                                                                           \
  X(scf)                                                                                           \
  X(sparse_tensor)                                                                                 \
  X(spirv)                                                                                         \
  X(tensor)                                                                                        \
  X(ub)                                                                                            \
  X(vector)

#define DECLARE(name) extern const Dialect name##_dialect;
#define ADDRESS(name) &name##_dialect,

EACH_DIALECT(DECLARE)

static const Dialect *dialects[] = {EACH_DIALECT(ADDRESS)};

Dialects all_dialects(void) { return (Dialects){dialects, COUNT_OF(dialects), 0}; }

const Dialect *find_dialect(const char *name, size_t length) {
  FOR_EACH (dialect, all_dialects())
    if (!strncmp(dialect->name, name, length) && !dialect->name[length])
      return dialect;
  return NULL;
}

// The dialects are in the order of all.def, and so of their codes.
const Dialect *dialect_of(OpCode code) {
  int low = 0;
  for (int high = COUNT_OF(dialects); high - low > 1;) {
    int middle = (low + high) / 2;
    bool is_later = dialects[middle]->ops[0].code > code;
    low = is_later ? low : middle;
    high = is_later ? middle : high;
  }
  return dialects[low];
}

const OpInfo *op_info(OpCode code) {
  const OpInfo *first = dialect_of(code)->ops;
  return first + (code - first->code);
}

const OpInfo *find_op(Context *ctx, const char *name) {
  const OpInfo *info = map_get(&ctx->derived, name);
  const Dialect *dialect = info ? NULL : find_dialect(name, strcspn(name, "."));
  for (int i = 0; dialect && !info && i < dialect->op_count; i++) {
    if (same_text(dialect->ops[i].name, name)) {
      info = &dialect->ops[i];
      map_put(&ctx->derived, name, (void *)info);
    }
  }
  return info;
}

const EnumInfo *find_enum(const char *name) {
  FOR_EACH (dialect, all_dialects())
    for (const EnumInfo *row = dialect->enums; row && row->name; row++)
      if (same_text(row->name, name) || (row->mnemonic && same_text(row->mnemonic, name)))
        return row;
  return NULL;
}

const EnumCase *find_enum_case(const EnumInfo *enumeration, const char *name) {
  for (const EnumCase *known = enumeration->cases; known->name; known++)
    if (same_text(known->name, name))
      return known;
  return NULL;
}
