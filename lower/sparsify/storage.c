#include "lower/sparsify/storage.h"

#include "frontend/ir/verify.h"

void require_storable(const Type *sparse, Loc loc) {
  const Type *element = is_complex(sparse->element) ? sparse->element->element : sparse->element;
  if (sparse_encoding(sparse)->dim_to_level->symbol_count)
    error_at(sparse->ctx, loc, "cannot store %s, as nothing gives the symbols of its map a value",
             type_text(sparse));
  if (!is_integral(element) && !is_float(element))
    error_at(sparse->ctx, loc, "the elements of a sparse tensor must be numbers, unlike %s",
             type_text(sparse->element));
}

static int slice_field_count(const Type *sparse) {
  return sparse_encoding(sparse)->slices.count ? 2 * rank_of(sparse) : 0;
}

Types storage_types(const Type *sparse) {
  Context *ctx = sparse->ctx;
  Types types = {0};
  for (int dim = 0; dim < rank_of(sparse); dim++)
    PUSH(ctx, types, index_type(ctx));
  FOR_EACH (element, buffer_elements(sparse))
    PUSH(ctx, types, array_type(element));
  for (int i = 0; i < slice_field_count(sparse); i++)
    PUSH(ctx, types, index_type(ctx));
  return types;
}

Names storage_field_names(const Type *sparse) {
  Context *ctx = sparse->ctx;
  Names names = {0};
  for (int dim = 0; dim < rank_of(sparse); dim++)
    PUSH(ctx, names, format(ctx, "size%d", dim));
  for (int level = 0; level < level_count(sparse); level++) {
    LevelBuffers own = level_buffers(sparse, level);
    if (own.positions >= 0)
      PUSH(ctx, names, format(ctx, "positions%d", level));
    if (own.coordinates >= 0 && !own.offset)
      PUSH(ctx, names, format(ctx, "coordinates%d", level));
  }
  PUSH(ctx, names, "values");
  for (int i = 0; i < slice_field_count(sparse); i++)
    PUSH(ctx, names,
         format(ctx, "%s%d", i < rank_of(sparse) ? "offset" : "stride", i % rank_of(sparse)));
  return names;
}

LevelBuffers level_buffers(const Type *sparse, int level) {
  int start = interleaved_start(sparse), next = 0;
  for (int before = 0; before <= MIN(level, start); before++)
    next += has_positions(level_of(sparse, before)) + !is_full(level_of(sparse, before));
  return (LevelBuffers){has_positions(level_of(sparse, level)) ? next - 2 : -1,
                        is_full(level_of(sparse, level)) ? -1 : next - 1, MAX(level - start, 0),
                        level < start ? 1 : level_count(sparse) - start};
}

bool has_gaps(const Type *sparse) {
  FOR_EACH (level, sparse_encoding(sparse)->levels)
    if (level.format == LEVEL_LOOSE_COMPRESSED)
      return true;
  return false;
}

Value *level_size(Builder *b, Storage storage, int level) {
  LevelSource source = level_source(sparse_encoding(storage.type)->dim_to_level, level);
  return source.part == PART_WITHIN_BLOCK
             ? idx(b, source.block)
             : ceil_divide(b, dim_sizes(storage).at[source.dim], idx(b, source.block));
}

void free_storage(Builder *b, Storage storage) {
  FOR_EACH (buffer, buffers_of(storage))
    deallocate(b, buffer);
}

Value *both(Builder *b, Value *x, Value *y) {
  return is_always(x) || is_never(y)   ? y
         : is_always(y) || is_never(x) ? x
                                       : binary(b, OP_ARITH_ANDI, x, y);
}

Value *either(Builder *b, Value *x, Value *y) {
  return is_never(x) || is_always(y)   ? y
         : is_never(y) || is_always(x) ? x
                                       : binary(b, OP_ARITH_ORI, x, y);
}

Value *choose_without_branch(Builder *b, Value *condition, Value *if_true, Value *if_false) {
  return BUILD_VALUE(b, OP_ARITH_SELECT, VALUES(condition, if_true, if_false),
                     .attrs = NAMED({"mlirc.unpredictable", unit_attr(b->ctx)}));
}

Branch guard_begin(Builder *b, Value *condition) {
  return is_always(condition) ? (Branch){0} : if_begin(b, condition);
}

void guard_end(Builder *b, const Branch *guard) {
  if (guard->op)
    if_end(b, guard, NO_VALUES);
}

// Reads element 0 instead if it is not there, or a spare one if the array is empty.
static Value *load_anything_unless(Builder *b, Value *is_there, Value *array, Value *at) {
  if (is_always(is_there))
    return load(b, array, VALUES(at));
  Value *spare = stack_slot(b, memref_type(INTS(1), array->type->element));
  spare = cast(b, OP_MEMREF_CAST, spare, array->type);
  Value *readable = choose(b, is_nonzero(b, dim_of(b, array, 0)), array, spare);
  return load(b, readable, VALUES(choose(b, is_there, at, idx(b, 0))));
}

// The number if `is_there`, or else `otherwise`.
static Value *load_if(Builder *b, Value *is_there, Value *array, Value *at, Value *otherwise) {
  Value *element = load_anything_unless(b, is_there, array, at);
  return choose(b, is_there, convert(b, element, otherwise->type, AS_UNSIGNED), otherwise);
}

// This chooses where to read, since x86 would choose between floats with a branch.
Value *load_or_zero(Builder *b, Value *is_there, Value *array, Value *at) {
  if (is_always(is_there))
    return load(b, array, VALUES(at));
  Value *zero = stack_slot(b, memref_type(INTS(1), array->type->element));
  Builder entry = builder_after(zero->op);
  store(&entry, zero_of(array->type->element), zero, VALUES(idx(b, 0)));
  array = choose_without_branch(b, is_there, array, cast(b, OP_MEMREF_CAST, zero, array->type));
  return load(b, array, VALUES(choose_without_branch(b, is_there, at, idx(b, 0))));
}

Range single_position(Builder *b, Value *position) {
  return (Range){position, add(b, position, idx(b, 1))};
}

Segment segment_under(Builder *b, Storage storage, int level, Range parent, Value *is_there) {
  Level own = level_of(storage.type, level);
  Range span = parent;
  if (has_positions(own)) {
    Value *positions = buffers_of(storage).at[level_buffers(storage.type, level).positions];
    Value *at = mul(b, parent.begin, idx(b, own.format == LEVEL_LOOSE_COMPRESSED ? 2 : 1));
    span.begin = load_if(b, is_there, positions, at, idx(b, 0));
    span.end = load_if(b, is_there, positions, add(b, at, idx(b, 1)), idx(b, 0));
    return (Segment){storage, level, span};
  }
  if (own.format != LEVEL_SINGLETON) {
    Value *each = is_full(own) ? level_size(b, storage, level) : idx(b, own.n);
    span.begin = mul(b, parent.begin, each);
    span.end = add(b, span.begin, each);
  }
  span.end = choose(b, is_there, span.end, span.begin);
  return (Segment){storage, level, span};
}

static Value *coordinate_if(Builder *b, Value *is_there, Segment segment, Value *position) {
  LevelBuffers own = level_buffers(segment.storage.type, segment.level);
  if (own.coordinates < 0)
    return choose(b, is_there, sub(b, position, segment.span.begin), idx(b, INT64_MAX));
  Value *at = add(b, mul(b, position, idx(b, own.stride)), idx(b, own.offset));
  return load_if(b, is_there, buffers_of(segment.storage).at[own.coordinates], at,
                 idx(b, INT64_MAX));
}

Value *coordinate_at(Builder *b, Segment segment, Value *position) {
  return coordinate_if(b, truth(b, true), segment, position);
}

Value *peek_coordinate(Builder *b, Segment segment, Value *position) {
  return coordinate_if(b, compare(b, CMP_SLT, position, segment.span.end), segment, position);
}

Value *lower_bound(Builder *b, Segment segment, Value *coordinate) {
  Loop search = while_begin(b, VALUES(segment.span.begin, segment.span.end));
  while_do(b, &search, compare(b, CMP_SLT, search.carried.at[0], search.carried.at[1]));
  Value *low = search.carried.at[0], *high = search.carried.at[1];
  Value *middle = binary(b, OP_ARITH_SHRUI, add(b, low, high), idx(b, 1));
  Value *is_before = compare(b, CMP_SLT, coordinate_at(b, segment, middle), coordinate);
  low = choose(b, is_before, add(b, middle, idx(b, 1)), low);
  return while_end(b, &search, VALUES(low, choose(b, is_before, high, middle))).at[0];
}

Value *step_past(Builder *b, Segment segment, Value *position, Value *coordinate, Value *matches) {
  if (is_unique(level_of(segment.storage.type, segment.level)))
    return add(b, position, convert(b, matches, position->type, AS_UNSIGNED));
  Loop run = while_begin(b, VALUES(position));
  while_do(b, &run, compare(b, CMP_EQ, peek_coordinate(b, segment, run.carried.at[0]), coordinate));
  return while_end(b, &run, VALUES(add(b, run.carried.at[0], idx(b, 1)))).at[0];
}
