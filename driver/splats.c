#include "driver/splats.h"

#include "lower/emit/memory.h"

enum { LEAST_BYTES = 1 << 18 };

static Value *address_of_global(Builder *b, const Op *global) {
  const Attr *name = symbol_attr(b->ctx, symbol_name(global));
  if (global->code == OP_MEMREF_GLOBAL)
    return address_of(b, BUILD_VALUE(b, OP_MEMREF_GET_GLOBAL, .attrs = NAMED({"name", name}),
                                     .types = TYPES(op_attr(global, "type")->type)));
  Value *pointer = BUILD_VALUE(b, OP_LLVM_ADDRESSOF, .types = TYPES(pointer_type(b->ctx)),
                               .attrs = NAMED({"global_name", name}));
  return convert(b, cast(b, OP_LLVM_PTRTOINT, pointer, integer_type(b->ctx, 64)),
                 index_type(b->ctx), AS_UNSIGNED);
}

// Whether the global holds just the attribute's numbers, end to end, in ordinary memory.
static bool is_plain(const Op *global, const Attr *value) {
  if (global->code == OP_MEMREF_GLOBAL)
    return !op_attr(global, "type")->type->layout;
  const Type *type = op_attr(global, "global_type")->type;
  int64_t count = 1;
  for (; type->kind == TYPE_LLVM_ARRAY; type = type->element)
    count = size_multiply(count, type->shape.at[0]);
  return type == value->type->element && count == element_count(value->type) &&
         !op_attr(global, "thread_local_") && !op_attr(global, "section") &&
         !op_int(global, "addr_space");
}

void fill_splat_globals(Builder *b, const Op *module) {
  FOR_EACH_OP (op, op_body(module, 0)) {
    const char *slot = op->code == OP_MEMREF_GLOBAL ? "initial_value" : "value";
    const Attr *value =
        op->code == OP_MEMREF_GLOBAL || op->code == OP_LLVM_GLOBAL ? op_attr(op, slot) : NULL;
    if (!value || !is_splat(value) || is_zero_attr(value) || !is_plain(op, value))
      continue;
    int64_t size = size_multiply(element_count(value->type), (int64_t)value->bytes.size);
    if (size < LEAST_BYTES || size > MAX_SPREAD_BYTES || !fits_fill_pattern(splat_value(value)))
      continue;
    op_set_attr(op, slot, zero_attr(value->type));
    op_set_attr(op, "constant", NULL);
    fill_bytes(b, address_of_global(b, op), idx(b, size), splat_value(value));
  }
}
