// The test is one of ownership: a loop is free if, along some dimension of each memref that is
// written, its iterations keep to windows that do not meet. A subscript that flattens two
// dimensions counts as both.
#include "lower/loops/dependence.h"

#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"
#include "lower/loops/linear.h"

bool is_plain_loop(const Op *op) {
  return op->code == OP_SCF_FOR && !op->results.count && is_index(operand_type(op, 0)) &&
         !op_attr(op, "unsignedCmp") && known_int(op_value(op, "step")) > 0;
}

bool has_inner_loop(const Op *op) {
  WALK (inner, op)
    if (has_trait(inner, LOOP))
      return true;
  return false;
}

int64_t known_trips(const Op *loop) {
  Ints bounds = known_ints(SLICE(loop->operands, 0, 3));
  int64_t span = size_add(bounds.at[1], size_multiply(bounds.at[0], -1));
  if (span == DYNAMIC || bounds.at[2] <= 0 || op_attr(loop, "unsignedCmp"))
    return DYNAMIC;
  return span > 0 ? (span - 1) / bounds.at[2] + 1 : 0;
}

Value *accessed_memref(const Op *op) {
  switch (op->code) {
  case OP_MEMREF_LOAD:
  case OP_MEMREF_STORE:
  case OP_VECTOR_LOAD:
  case OP_VECTOR_STORE:
  case OP_VECTOR_MASKEDLOAD:
  case OP_VECTOR_MASKEDSTORE:
  case OP_VECTOR_TRANSFER_READ:
  case OP_VECTOR_TRANSFER_WRITE:
    return is_memref(accessed_value(op)->type) ? accessed_value(op) : NULL;
  default: return NULL;
  }
}

Ops accesses_in(const Op *nest) {
  Ops accesses = {0};
  WALK (op, nest)
    if (accessed_memref(op))
      PUSH(op->ctx, accesses, op);
  return accesses;
}

bool is_written(Ops accesses, const Value *memref) {
  FOR_EACH (access, accesses)
    if (is_write(access) && accessed_memref(access) == memref)
      return true;
  return false;
}

static bool is_transparent(const Op *op, const Op *nest) {
  Strides strides;
  const Value *memref = accessed_memref(op);
  FOR_EACH (result, op->results)
    if (is_memref(result->type) || is_tensor(result->type))
      return false;
  if (memref)
    return !is_defined_inside(memref, nest) && find_strides(memref->type, &strides);
  FOR_EACH (operand, op->operands)
    if (is_tensor(operand->type))
      return false;
  return op->code == OP_SCF_FOR || op->code == OP_SCF_IF || op->code == OP_SCF_WHILE ||
         (has_trait(op, PURE) && !op->regions.count) ||
         (op->code == OP_SCF_REDUCE && !op->operands.count) || op->code == OP_SCF_IN_PARALLEL;
}

const Op *find_opaque_op(const Op *nest) {
  WALK (op, nest)
    if (!is_transparent(op, nest))
      return op;
  return NULL;
}

// Where one access may be along a dimension: from `base + least` to `base + most`.
typedef struct {
  Linear base;
  int64_t least, most;
} Window;

// The most that `upper` exceeds `lower` by, or DYNAMIC.
static int64_t largest_span(const Value *lower, const Value *upper, int depth) {
  enum { DEEPEST_MINIMUM = 3 };
  Linear span = linear_form(upper);
  add_multiple(&span, lower, -1);
  if (!span.terms.count)
    return span.constant;
  if (!upper->op || meaning_of(upper->op) != OP_ARITH_MINSI || depth == DEEPEST_MINIMUM)
    return DYNAMIC;
  int64_t first = largest_span(lower, upper->op->operands.at[0], depth + 1);
  return first != DYNAMIC ? first : largest_span(lower, upper->op->operands.at[1], depth + 1);
}

// Replaces the index of an inner loop by its lower bound and the distance that it may go from
// there.
static bool widen_over(Window *window, LinearTerm term) {
  const Op *loop = loop_of_index(term.value);
  if (!loop)
    return false;
  const Value *lower = op_value(loop, "lower");
  int64_t span = largest_span(lower, op_value(loop, "upper"), 0);
  int64_t step = MAX(known_int(op_value(loop, "step")), 1);
  if (span <= 0 || term.factor == DYNAMIC)
    return false;
  int64_t *side = term.factor > 0 ? &window->most : &window->least;
  *side = size_add(*side, size_multiply((span - 1) / step * step, term.factor));
  add_multiple(&window->base, term.value, -term.factor);
  add_multiple(&window->base, lower, term.factor);
  return true;
}

// How many elements the access covers along `dim`, or DYNAMIC. Only transfers promise not to run
// from the end of one row into the next.
static int64_t extent_of(const Op *access, int dim) {
  const Type *memref = accessed_memref(access)->type;
  const Type *moved = is_write(access) ? operand_type(access, 0) : result_type(access);
  if (access->code == OP_MEMREF_LOAD || access->code == OP_MEMREF_STORE)
    return 1;
  if (moved->scalable || is_vector(memref->element))
    return DYNAMIC;
  if (access->code != OP_VECTOR_TRANSFER_READ && access->code != OP_VECTOR_TRANSFER_WRITE)
    return rank_of(memref) == 1 && rank_of(moved) <= 1 ? element_count(moved) : DYNAMIC;
  int along = result_of_dim(op_attr(access, "permutation_map"), dim);
  return along < 0 ? 1 : moved->shape.at[along];
}

// Leaves only the index of `loop`, and values that are fixed in `scope`.
static bool settle(Window *window, const Op *loop, const Op *scope) {
  enum { MOST_WIDENINGS = 64 };
  window->base.terms = COPY(loop->ctx, window->base.terms);
  for (int i = 0, widenings = 0; i < window->base.terms.count; i++) {
    LinearTerm term = window->base.terms.at[i];
    if (term.value == loop_index(loop) || !is_defined_inside(term.value, scope))
      continue;
    if (++widenings > MOST_WIDENINGS || !widen_over(window, term))
      return false;
    i = -1;
  }
  window->least = size_add(window->least, window->base.constant);
  window->most = size_add(window->most, window->base.constant);
  return window->least != DYNAMIC && window->most != DYNAMIC;
}

typedef LIST(Window) Windows;

static bool are_divided(Windows windows, const Op *loop, const Op *scope) {
  Window all = {.least = INT64_MAX, .most = INT64_MIN};
  FOR_EACH (one, windows) {
    if (!settle(&one, loop, scope) || (all.least <= all.most && !same_terms(all.base, one.base)))
      return false;
    all = (Window){one.base, MIN(all.least, one.least), MAX(all.most, one.most)};
  }
  int64_t pace =
      size_multiply(factor_of(all.base, loop_index(loop)), known_int(op_value(loop, "step")));
  int64_t width = size_add(all.most, -all.least);
  return pace != DYNAMIC && width != DYNAMIC && width < MAX(pace, -pace);
}

static bool are_divided_as_rows(Windows windows, const Op *loop, const Op *scope) {
  const Value *length = guess_row_length(windows.at[0].base, scope);
  Windows rows = {0}, columns = {0};
  FOR_EACH (window, windows) {
    FlatSubscript split;
    if (!length || window.most || !split_into_rows(window.base, length, &split))
      return false;
    PUSH(loop->ctx, rows, (Window){split.row, 0, 0});
    PUSH(loop->ctx, columns, (Window){split.column, 0, 0});
  }
  return are_divided(rows, loop, scope) || are_divided(columns, loop, scope);
}

static bool divides_along(Ops accesses, const Value *memref, int dim, const Op *loop,
                          const Op *scope) {
  Windows windows = {0};
  FOR_EACH (access, accesses)
    if (accessed_memref(access) == memref)
      PUSH(loop->ctx, windows,
           (Window){linear_form(op_group(access, "indices").at[dim]), 0,
                    size_add(extent_of(access, dim), -1)});
  return windows.count &&
         (are_divided(windows, loop, scope) || are_divided_as_rows(windows, loop, scope));
}

bool is_free_in(const Op *loop, const Op *scope) {
  Ops accesses = accesses_in(scope);
  Map seen = scratch_map(loop->ctx);
  FOR_EACH (access, accesses) {
    const Value *memref = accessed_memref(access);
    bool divides = !is_write(access) || !map_add(&seen, memref);
    for (int dim = 0; !divides && dim < rank_of(memref->type); dim++)
      divides = divides_along(accesses, memref, dim, loop, scope);
    if (!divides)
      return false;
  }
  return true;
}

// What a region carries or yields is taken to vary.
Map values_varying_with(const Op *scope, const Value *index) {
  Map varying = scratch_map(scope->ctx);
  map_add(&varying, index);
  WALK (op, scope) {
    bool varies = op->regions.count;
    FOR_EACH (operand, op->operands)
      varies |= map_get(&varying, operand) != NULL;
    FOR_EACH (result, varies ? op->results : NO_VALUES)
      map_add(&varying, result);
    for (int i = 0; i < op->regions.count && op_body(op, i); i++)
      FOR_EACH (arg, DROP(op_body(op, i)->args, op->code == OP_SCF_FOR))
        map_add(&varying, arg);
  }
  return varying;
}

Motion motion_of(const Op *access, const Value *index, const Map *varying) {
  Values indices = op_group(access, "indices");
  Ints strides = strides_of(accessed_memref(access)->type).strides;
  Motion motion = STAYS;
  for (int dim = 0; dim < indices.count; dim++) {
    Linear form = linear_form(indices.at[dim]);
    FOR_EACH (term, form.terms) {
      if (!map_get(varying, term.value))
        continue;
      if (term.value != index || term.factor != 1 || dim + 1 < indices.count || LAST(strides) != 1)
        return JUMPS;
      motion = STEPS_BY_ONE;
    }
  }
  return motion;
}
