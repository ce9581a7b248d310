#include "lower/loops/overlap.h"

#include "frontend/ir/layout.h"
#include "lower/emit/memory.h"
#include "lower/loops/dependence.h"
#include "lower/simplify/symbols.h"

enum { MOST_CALLS_FOLLOWED = 64, MOST_PAIRS = 48 };

Map find_callers(const Op *module) {
  Map callers = scratch_map(module->ctx);
  WALK (op, module) {
    FOR_EACH (symbol, referenced_symbols(op)) {
      if (!has_trait(symbol, FUNCTION) || is_public(symbol))
        continue;
      if (!map_get(&callers, symbol))
        map_put(&callers, symbol, NEW(&op->ctx->scratch, Ops));
      PUSH(op->ctx, *(Ops *)map_get(&callers, symbol), op);
    }
  }
  return callers;
}

// The function whose parameter this is, or NULL.
static const Op *function_of(const Value *buffer) {
  const Op *owner = buffer->op ? NULL : block_owner(buffer->block);
  return owner && has_trait(owner, FUNCTION) && buffer->block == op_body(owner, 0) ? owner : NULL;
}

static bool is_older_than_calls(const Value *buffer) {
  return function_of(buffer) || defined_by(buffer, OP_MEMREF_GET_GLOBAL);
}

// Empty if the function may also be reached in another way, or if there are too many to follow.
static Ops all_calls(const Map *callers, const Op *function, int *budget) {
  const Ops *calls = map_get(callers, function);
  if (!calls || op_attr(function, "llvm.emit_c_interface"))
    return (Ops){0};
  FOR_EACH (call, *calls)
    if (call->code != OP_FUNC_CALL || --*budget < 0)
      return (Ops){0};
  return *calls;
}

static bool separate(const Map *callers, const Value *a, const Value *b, int *budget);

static bool separate_in_each_call(const Map *callers, const Value *a, const Value *b, int *budget) {
  const Op *function = function_of(a) ? function_of(a) : function_of(b);
  Ops calls = all_calls(callers, function, budget);
  FOR_EACH (call, calls)
    if (!separate(callers, a->op ? a : call->operands.at[a->index],
                  b->op ? b : call->operands.at[b->index], budget))
      return false;
  return calls.count;
}

static bool separate(const Map *callers, const Value *a, const Value *b, int *budget) {
  a = viewed_whole(a);
  b = viewed_whole(b);
  if (a == b)
    return false;
  if (is_allocation(a) || is_allocation(b))
    return (is_allocation(a) || is_older_than_calls(a)) &&
           (is_allocation(b) || is_older_than_calls(b));
  if (!is_older_than_calls(a) || !is_older_than_calls(b))
    return defined_by(a, OP_MEMREF_DISTINCT_OBJECTS) && a->op == b->op;
  if (a->op && b->op)
    return op_attr(a->op, "name") != op_attr(b->op, "name");
  return separate_in_each_call(callers, a, b, budget);
}

bool are_separate(const Map *callers, const Value *a, const Value *b) {
  int budget = MOST_CALLS_FOLLOWED;
  return separate(callers, a, b, &budget);
}

static int64_t alignment_of(const Map *callers, const Value *memref, int *budget) {
  const Value *buffer = viewed_whole(memref);
  for (; memref != buffer; memref = memref->op->operands.at[0])
    if (memref->op->code == OP_MEMREF_VIEW) // it moves the start
      return 1;
  if (is_allocation(buffer))
    return MAX(op_int(buffer->op, "alignment"), 1);
  int64_t least = 0;
  FOR_EACH (call,
            function_of(buffer) ? all_calls(callers, function_of(buffer), budget) : (Ops){0}) {
    int64_t passed = alignment_of(callers, call->operands.at[buffer->index], budget);
    least = least ? MIN(least, passed) : passed;
  }
  return MAX(least, 1);
}

int64_t known_alignment(const Map *callers, const Value *memref) {
  int budget = MOST_CALLS_FOLLOWED;
  return alignment_of(callers, memref, &budget);
}

// The addresses of the memref's bytes.
static Range span_of(Builder *b, Value *memref) {
  Value *size = idx(b, storage_size(memref->type->element)), *first = address_of(b, memref);
  Range span = {first, add(b, first, size)};
  Op *metadata = BUILD(b, OP_MEMREF_EXTRACT_STRIDED_METADATA, VALUES(memref));
  for (int i = 0; i < rank_of(memref->type); i++) {
    Value *last = sub(b, dim_of(b, memref, i), idx(b, 1));
    Value *reach = mul(b, mul(b, last, op_group(metadata, "strides").at[i]), size);
    span.begin = add(b, span.begin, binary(b, OP_ARITH_MINSI, reach, idx(b, 0)));
    span.end = add(b, span.end, binary(b, OP_ARITH_MAXSI, reach, idx(b, 0)));
  }
  return span;
}

static Value *test_pair(Builder *b, Value *first, Value *second) {
  Range x = span_of(b, first), y = span_of(b, second);
  Value *is_below = compare(b, CMP_ULE, x.end, y.begin);
  return binary(b, OP_ARITH_ORI, is_below, compare(b, CMP_ULE, y.end, x.begin));
}

Value *test_separation(Builder *b, const Map *callers, Ops accesses) {
  Map seen = scratch_map(b->ctx), written = scratch_map(b->ctx);
  Values memrefs = {0}, pairs = {0};
  FOR_EACH (access, accesses) {
    if (map_add(&seen, accessed_memref(access)))
      PUSH(b->ctx, memrefs, accessed_memref(access));
    if (is_write(access))
      map_add(&written, accessed_memref(access));
  }
  for (int i = 0; i < memrefs.count; i++) {
    FOR_EACH (other, SLICE(memrefs, 0, i))
      if ((map_get(&written, other) || map_get(&written, memrefs.at[i])) &&
          !are_separate(callers, memrefs.at[i], other))
        APPEND(b->ctx, pairs, VALUES(memrefs.at[i], other));
    if (pairs.count > 2 * MOST_PAIRS)
      return NULL;
  }
  Value *holds = number_of(bool_type(b->ctx), 1);
  for (int i = 0; i < pairs.count; i += 2)
    holds = binary(b, OP_ARITH_ANDI, holds, test_pair(b, pairs.at[i], pairs.at[i + 1]));
  return holds;
}
