#include "lower/schedule/tasks.h"

enum { FEW_TASKS_PER_THREAD = 4, MOST_TASKS_PER_THREAD = 16 };

bool stays_on_one_thread(const Builder *b, const Value *work, int64_t least) {
  const Op *owner = block_owner(b->block);
  return is_in_task(owner) || (uint64_t)known_int(work) < (uint64_t)least;
}

Value *threads_for(Builder *b, Value *work, int64_t least) {
  if (stays_on_one_thread(b, work, least))
    return idx(b, 1);
  Value *all = call_runtime(b, "mlirc_thread_count", NO_VALUES, TYPES(work->type)).at[0];
  Value *worthwhile = binary(b, OP_ARITH_DIVUI, work, idx(b, least / 2));
  return min_index(b, all, at_least_one(b, worthwhile));
}

Value *tasks_for(Builder *b, Value *threads, Value *work, int64_t least) {
  Value *each = binary(b, OP_ARITH_DIVUI, work, mul(b, threads, idx(b, least / 2)));
  each = binary(b, OP_ARITH_MAXUI, each, idx(b, FEW_TASKS_PER_THREAD));
  each = min_index(b, each, idx(b, MOST_TASKS_PER_THREAD));
  Value *several = compare(b, CMP_SGT, threads, idx(b, 1));
  return choose(b, several, mul(b, threads, each), threads);
}

Value *at_least_one(Builder *b, Value *x) { return binary(b, OP_ARITH_MAXSI, x, idx(b, 1)); }

Extent take_share(Builder *b, Value **task, Extent extent, Value *parts, int64_t unit) {
  if (known_int(parts) == 1)
    return extent;
  Value *part = binary(b, OP_ARITH_REMUI, *task, parts);
  *task = binary(b, OP_ARITH_DIVUI, *task, parts);
  if (parts == extent.count && unit == 1)
    return piece_of(extent, add(b, extent.first, part), idx(b, 1), 1);
  Range range = share_of(b, ceil_divide(b, extent.count, idx(b, unit)), part, parts);
  Value *begin = mul(b, range.begin, idx(b, unit));
  Value *end = min_index(b, mul(b, range.end, idx(b, unit)), extent.count);
  Value *first = add(b, extent.first, begin);
  return piece_of(extent, first, sub(b, end, begin), unit);
}
