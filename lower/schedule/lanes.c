#include "lower/schedule/lanes.h"

// Shuffles are cheapest within this many bytes of a register.
enum { SHUFFLE_GROUP_BYTES = 16 };

Scope *root_scope(const Nest *nest, int vector_loop) {
  Scope *scope = NEW(&nest->ctx->scratch, Scope);
  *scope = (Scope){NULL, nest, first_indices(nest), {vector_loop, 0, NULL}, scratch_map(nest->ctx)};
  return scope;
}

Scope *scope_at(const Scope *outer, int loop, Value *index) {
  Context *ctx = outer->nest->ctx;
  Scope *scope = NEW(&ctx->scratch, Scope);
  *scope = (Scope){outer, outer->nest, COPY(ctx, outer->indices), outer->lanes, scratch_map(ctx)};
  scope->indices.at[loop] = index;
  return scope;
}

Value *in_lanes(Builder *b, Value *value, int width) {
  return is_vector(value->type) ? value
                                : broadcast(b, value, vector_type(INTS(width), value->type));
}

bool is_adjacent(Flat flat, int loop) { return stride_along(flat, loop) == 1; }

// ---- Memory

// The second load starts one early, so that it ends with the last element that is wanted.
static Value *read_every_other(Builder *b, const Type *vector, Value *array, Value *offset) {
  int64_t width = element_count(vector);
  Value *low = load_vector(b, vector, array, VALUES(offset), NULL);
  Value *high = load_vector(b, vector, array, VALUES(add(b, offset, idx(b, width - 1))), NULL);
  Ints lanes = {0};
  for (int64_t lane = 0; lane < 2 * width; lane += 2)
    PUSH(b->ctx, lanes, lane + (lane >= width));
  return shuffle_vectors(b, low, high, lanes);
}

static void look_ahead(Builder *b, Flat flat, Value *offset, Lanes lanes) {
  int64_t line = CACHE_LINE / storage_size(flat.array->type->element);
  for (int64_t lane = 0; flat.ahead && lane < lanes.width; lane += line)
    prefetch(b, flat.array, add(b, offset, add(b, flat.ahead, idx(b, lane))));
}

static Value *read_stored(Builder *b, const Scope *scope, Flat flat) {
  Lanes lanes = scope->lanes;
  Value *offset = offset_at(b, flat, scope->indices), *stride = flat.strides.at[lanes.loop];
  if (!known_int(stride) || !lanes.width)
    return flat.array ? load(b, flat.array, VALUES(offset)) : offset;
  const Type *vector =
      vector_type(INTS(lanes.width), flat.array ? flat.array->type->element : offset->type);
  if (!flat.array) {
    Value *steps = BUILD_VALUE(b, OP_VECTOR_STEP, .types = TYPES(vector));
    return add(b, broadcast(b, offset, vector), steps);
  }
  if (is_adjacent(flat, lanes.loop)) {
    look_ahead(b, flat, offset, lanes);
    return load_vector(b, vector, flat.array, VALUES(offset), lanes.mask);
  }
  if (known_int(stride) == 2)
    return read_every_other(b, vector, flat.array, offset);
  Values elements = {0};
  for (int lane = 0; lane < lanes.width; lane++)
    PUSH(b->ctx, elements,
         load(b, flat.array, VALUES(add(b, offset, mul(b, stride, idx(b, lane))))));
  return BUILD_VALUE(b, OP_VECTOR_FROM_ELEMENTS, elements, .types = TYPES(vector));
}

Value *read_lanes(Builder *b, const Scope *scope, Flat flat, const Type *element) {
  return convert(b, read_stored(b, scope, flat), element, AS_SIGNED);
}

void write_lanes(Builder *b, const Scope *scope, Flat flat, Value *value) {
  Lanes lanes = scope->lanes;
  Value *offset = offset_at(b, flat, scope->indices), *stride = flat.strides.at[lanes.loop];
  value = convert(b, value, flat.array->type->element, AS_SIGNED);
  if (lanes.width && is_adjacent(flat, lanes.loop)) {
    look_ahead(b, flat, offset, lanes);
    store_vector(b, in_lanes(b, value, lanes.width), flat.array, VALUES(offset), lanes.mask);
    return;
  }
  for (int lane = 0; lane < MAX(lanes.width, 1); lane++) {
    Value *element = is_vector(value->type) ? vector_extract(b, value, INTS(lane)) : value;
    store(b, element, flat.array, VALUES(add(b, offset, mul(b, stride, idx(b, lane)))));
  }
}

// ---- Transposes

// Takes `run` lanes from x and y in turn. Within each `group` of lanes, the result gets the lower
// or the upper half of what that makes.
static Value *zip(Builder *b, Value *x, Value *y, int run, int group, bool upper) {
  int width = (int)element_count(x->type);
  Ints lanes = {0};
  for (int lane = 0; lane < width; lane++) {
    int place = lane % group, from = lane - place + upper * group / 2;
    PUSH(b->ctx, lanes, place / run % 2 * width + from + place / (2 * run) * run + place % run);
  }
  return shuffle_vectors(b, x, y, lanes);
}

// First swaps blocks of whole groups, and then transposes within the groups by perfect shuffles.
static Values transposed(Builder *b, Values square) {
  int size = square.count;
  int group = (int)MIN(size, SHUFFLE_GROUP_BYTES / storage_size(square.at[0]->type->element));
  for (int run = size / 2; run >= 1; run /= 2) {
    Values next = ZEROED(b->ctx, Values, size);
    for (int row = 0; row < size; row++) {
      if (run >= group) {
        next.at[row] = zip(b, square.at[row & ~run], square.at[row | run], run, 2 * run, row & run);
      } else {
        int from = row - row % group + row % group / 2;
        next.at[row] = zip(b, square.at[from], square.at[from + group / 2], 1, group, row % 2);
      }
    }
    square = next;
  }
  return square;
}

// A vector for each of the rows, with `width` lanes from the `first` on.
static Values read_square(Builder *b, const Scope *corner, Access read, Lanes rows, int first,
                          int width) {
  int along = corner->lanes.loop;
  Values square = {0};
  for (int lane = first; lane < first + width; lane++) {
    Scope *column = scope_at(corner, along, add(b, corner->indices.at[along], idx(b, lane)));
    column->lanes = rows;
    PUSH(b->ctx, square, read_lanes(b, column, read.flat, read.value->type));
  }
  while (square.count < rows.width)
    PUSH(b->ctx, square, LAST(square));
  return transposed(b, square);
}

void read_transposed(Builder *b, Scopes rows, Access read, int across) {
  int width = rows.at[0]->lanes.width;
  for (int first = 0; first < width; first += rows.count) {
    int end = MIN(first + rows.count, width);
    Values square =
        read_square(b, rows.at[0], read, (Lanes){across, rows.count, NULL}, first, end - first);
    for (int row = 0; row < rows.count; row++) {
      Value *value = square.at[row],
            *left = first ? map_get(&rows.at[row]->values, read.value) : value;
      if (end != rows.count)
        value = shuffle_vectors(b, left, value, int_range(b->ctx, 0, end));
      map_put(&rows.at[row]->values, read.value, value);
    }
  }
}

// ---- Arithmetic

static void choose_flags(const Nest *nest, Op *op) {
  if (!find_attr_slot(op->schema, "fastmath") || !op->operands.count)
    return;
  int64_t flags = op_int(op, "fastmath");
  if (!nest->options->strict_fp)
    flags |= dialect_of(op->code) == dialect_of(OP_MATH_EXP) ? FAST_AFN : FAST_CONTRACT;
  if (nest->fixes_rounding)
    flags &= FAST_AFN | FAST_NNAN | FAST_NINF;
  op_set_attr(op, "fastmath", enum_attr(op->ctx, find_enum("fastmath"), flags));
}

// The operand of a sum or difference that is a product to be fused with it here, or -1.
static int fused_operand(const Nest *nest, const Op *step) {
  if (!nest->fixes_rounding || nest->options->strict_fp || !nest->options->target.has_fma ||
      (step->code != OP_ARITH_ADDF && step->code != OP_ARITH_SUBF) ||
      (result_type(step)->width != 32 && result_type(step)->width != 64))
    return -1;
  for (int i = 0; i < step->operands.count; i++) {
    const Value *term = step->operands.at[i];
    if (step_of(nest, term) && defined_by(term, OP_ARITH_MULF) && has_one_use(term))
      return i;
  }
  return -1;
}

// If one of the values is a vector, all become one.
static Values evaluate_alike(Builder *b, Scope *scope, Values values) {
  Values results = {0};
  bool has_vector = false;
  FOR_EACH (value, values) {
    Value *result = evaluate(b, scope, value);
    has_vector |= is_vector(result->type);
    PUSH(b->ctx, results, result);
  }
  for (int i = 0; has_vector && i < results.count; i++)
    results.at[i] = in_lanes(b, results.at[i], scope->lanes.width);
  return results;
}

static Value *compute_fused(Builder *b, Scope *scope, const Op *step, int product) {
  Values factors = step->operands.at[product]->op->operands;
  Values args = evaluate_alike(
      b, scope, VALUES(factors.at[0], factors.at[1], step->operands.at[1 - product]));
  if (step->code == OP_ARITH_SUBF) {
    Value **subtracted = &args.at[product ? 0 : 2];
    *subtracted = unary(b, OP_ARITH_NEGF, *subtracted);
  }
  return BUILD_VALUE(b, OP_MATH_FMA, args);
}

static Value *compute(Builder *b, Scope *scope, const Op *step) {
  int product = fused_operand(scope->nest, step);
  if (product >= 0)
    return compute_fused(b, scope, step, product);
  OpParts parts = {.loc = b->loc, .attrs = step->attrs};
  parts.operands = evaluate_alike(b, scope, step->operands);
  const Type *type = result_type(step);
  if (parts.operands.count && is_vector(parts.operands.at[0]->type))
    type = with_element(parts.operands.at[0]->type, type);
  parts.types = TYPES(type);
  Op *op = build(b, step->code, parts);
  choose_flags(scope->nest, op);
  return op_result(op);
}

Value *evaluate(Builder *b, Scope *scope, Value *value) {
  for (const Scope *known = scope; known; known = known->outer)
    if (map_get(&known->values, value))
      return map_get(&known->values, value);
  const Flat *source = source_of(scope->nest, value);
  const Op *step = step_of(scope->nest, value);
  Value *result = source ? read_lanes(b, scope, *source, value->type)
                  : step ? compute(b, scope, step)
                         : value;
  map_put(&scope->values, value, result);
  return result;
}
