// foreach, iterate and coiterate become scf loops over the tensor's buffers. That happens before
// bufferization, so that the tensors they carry are treated like those of any loop.
#include "frontend/dialect/sparse_tensor.h"
#include "frontend/ir/verify.h"
#include "lower/emit/tensor.h"
#include "lower/sparsify/sparsify.h"
#include "lower/sparsify/storage.h"

static Value *access(Builder *b, OpCode code, Value *tensor, const Type *element, int level) {
  const Attr *attr = level < 0 ? NULL : integer_attr(index_type(b->ctx), level);
  return BUILD_VALUE(b, code, VALUES(tensor), .types = TYPES(array_type(element)),
                     .attrs = NAMED({"level", attr}));
}

static Storage view_storage(Builder *b, Value *tensor) {
  const Type *type = tensor->type;
  Values fields = dims_of(b, tensor);
  for (int level = 0; level < level_count(type) && level <= interleaved_start(type); level++) {
    if (has_positions(level_of(type, level)))
      PUSH(b->ctx, fields, access(b, OP_SPARSE_POSITIONS, tensor, position_type(type), level));
    if (level == interleaved_start(type))
      PUSH(b->ctx, fields,
           access(b, OP_SPARSE_COORDINATES_BUFFER, tensor, coordinate_type(type), -1));
    else if (!is_full(level_of(type, level)))
      PUSH(b->ctx, fields, access(b, OP_SPARSE_COORDINATES, tensor, coordinate_type(type), level));
  }
  PUSH(b->ctx, fields, access(b, OP_SPARSE_VALUES, tensor, type->element, -1));
  return (Storage){type, fields};
}

static Values run_body(Builder *b, const Op *foreach, Values coordinates, Value *value,
                       Values carried) {
  Values args = COPY(b->ctx, coordinates);
  PUSH(b->ctx, args, value);
  APPEND(b->ctx, args, carried);
  return inline_body(b, op_body(foreach, 0), args);
}

static Values each_element(Builder *b, const Op *op, Values coordinates, int depth,
                           Values carried) {
  Value *tensor = op->operands.at[0];
  if (depth == coordinates.count)
    return run_body(b, op, coordinates, extract_element(b, tensor, coordinates), carried);
  int dim = op_attr(op, "order") ? (int)op_attr(op, "order")->exprs.at[depth]->value : depth;
  Loop loop = for_begin(b, idx(b, 0), dim_of(b, tensor, dim), idx(b, 1), carried);
  coordinates.at[dim] = loop.index;
  return for_end(b, &loop, each_element(b, op, coordinates, depth + 1, loop.carried));
}

// A last block may reach past the end of its dimension.
static Values visit_entry(Builder *b, const Op *op, Storage storage, Values levels, Value *position,
                          Values carried) {
  const Attr *map = sparse_encoding(storage.type)->dim_to_level;
  Values coordinates = apply_affine_map(b, level_to_dim(map), levels);
  Value *inside = truth(b, true);
  for (int level = 0; level < levels.count; level++) {
    LevelSource source = level_source(map, level);
    if (source.part == PART_BLOCK)
      inside =
          both(b, inside,
               compare(b, CMP_SLT, coordinates.at[source.dim], dim_sizes(storage).at[source.dim]));
  }
  Branch guard = guard_begin(b, inside);
  Values results =
      run_body(b, op, coordinates, load(b, values_of(storage), VALUES(position)), carried);
  if (!guard.op)
    return results;
  if_else(b, &guard, results);
  return if_end(b, &guard, carried);
}

static Values each_entry(Builder *b, const Op *op, Storage storage, Values levels, Value *position,
                         Values carried) {
  if (levels.count == level_count(storage.type))
    return visit_entry(b, op, storage, levels, position, carried);
  Segment segment =
      segment_under(b, storage, levels.count, single_position(b, position), truth(b, true));
  Loop loop = for_begin(b, segment.span.begin, segment.span.end, idx(b, 1), carried);
  PUSH(b->ctx, levels, coordinate_at(b, segment, loop.index));
  return for_end(b, &loop, each_entry(b, op, storage, levels, loop.index, loop.carried));
}

// ---- Iterators

typedef struct {
  Storage storage;
  Range positions;
  Value *is_there;
} Iterator;

typedef LIST(Iterator) Iterators;

static Range positions_of(const Op *op, const Map *iterators, const Value *iterator) {
  const Range *positions = map_get(iterators, iterator);
  REQUIRE(op, positions, "needs an iterator that comes straight from a loop around it");
  return *positions;
}

// The first case from this one on whose spaces all have the coordinate.
static Values run_cases(Builder *b, const Op *op, Map *known, Iterators at, Values args,
                        int region) {
  Values carried = SLICE(args, 0, op->results.count);
  if (region == op->regions.count)
    return carried;
  Value *applies = truth(b, true);
  Values own = COPY(b->ctx, args);
  for (int i = 0; i < at.count; i++) {
    if (case_spaces(op, region) & dim_bit(i)) {
      applies = both(b, applies, at.at[i].is_there);
      PUSH(b->ctx, own, value_create(op_body(op, region)->args.at[own.count]->type));
      map_put(known, LAST(own), arena_copy(&b->ctx->scratch, &at.at[i].positions, sizeof(Range)));
    }
  }
  Branch branch = if_begin(b, applies);
  if_else(b, &branch, inline_body(b, op_body(op, region), own));
  return if_end(b, &branch, run_cases(b, op, known, at, args, region + 1));
}

// `args` are the carried values, and then the used coordinates so far.
static Values merge_level(Builder *b, const Op *op, Map *known, Iterators at, int depth,
                          Values args) {
  int carried = op->results.count;
  if (first_level(operand_type(op, 0)) + depth == end_level(operand_type(op, 0)))
    return run_cases(b, op, known, at, args, 0);
  LIST(Segment) segments = {0};
  Values state = COPY(b->ctx, SLICE(args, 0, carried));
  for (int i = 0; i < at.count; i++) {
    PUSH(b->ctx, segments,
         segment_under(b, at.at[i].storage, first_level(operand_type(op, i)) + depth,
                       at.at[i].positions, at.at[i].is_there));
    PUSH(b->ctx, state, LAST(segments).span.begin);
  }
  Loop loop = while_begin(b, state);
  Value *goes_on = truth(b, false), *coordinate = idx(b, INT64_MAX);
  for (int i = 0; i < at.count; i++)
    goes_on = either(b, goes_on,
                     compare(b, CMP_SLT, loop.carried.at[carried + i], segments.at[i].span.end));
  while_do(b, &loop, goes_on);
  Values next = {0};
  for (int i = 0; i < at.count; i++) {
    PUSH(b->ctx, next, peek_coordinate(b, segments.at[i], loop.carried.at[carried + i]));
    coordinate = min_index(b, coordinate, LAST(next));
  }
  at = COPY(b->ctx, at);
  for (int i = 0; i < at.count; i++) {
    Value *position = loop.carried.at[carried + i];
    at.at[i].is_there = compare(b, CMP_EQ, next.at[i], coordinate);
    state.at[carried + i] = step_past(b, segments.at[i], position, coordinate, at.at[i].is_there);
    at.at[i].positions = (Range){position, state.at[carried + i]};
  }
  Values inner = COPY(b->ctx, SLICE(loop.carried, 0, carried));
  APPEND(b->ctx, inner, DROP(args, carried));
  if (op_int(op, "crdUsedLvls") >> depth & 1)
    PUSH(b->ctx, inner, coordinate);
  Values results = merge_level(b, op, known, at, depth + 1, inner);
  for (int i = 0; i < carried; i++)
    state.at[i] = results.at[i];
  return SLICE(while_end(b, &loop, state), 0, carried);
}

static Values merge_spaces(Builder *b, const Op *op, Map *known) {
  Iterators parents = {0};
  const Type *first = operand_type(op, 0);
  FOR_EACH (space, op_group(op, "spaces")) {
    const Op *maker = defined_by(space, OP_SPARSE_EXTRACT_SPACE);
    REQUIRE(op, maker,
            "needs spaces that come straight from sparse_tensor.extract_iteration_space");
    require_count(op, "levels in each space", end_level(space->type) - first_level(space->type),
                  end_level(first) - first_level(first));
    const Value *parent = op_value(maker, "parent");
    Range positions = parent ? positions_of(op, known, parent) : single_position(b, idx(b, 0));
    PUSH(b->ctx, parents,
         (Iterator){view_storage(b, maker->operands.at[0]), positions, truth(b, true)});
  }
  return merge_level(b, op, known, parents, 0, op_group(op, "inits"));
}

void rewrite_iteration(Op *op, Map *iterators) {
  Builder b = builder_before(op);
  Value *source = op->operands.at[0];
  if (op->code == OP_SPARSE_EXTRACT_VALUE) {
    Value *position = positions_of(op, iterators, op->operands.at[1]).begin;
    op_replace(op, VALUES(load(&b, values_of(view_storage(&b, source)), VALUES(position))));
  } else if (op->code != OP_SPARSE_FOREACH) {
    op_replace(op, merge_spaces(&b, op, iterators));
  } else if (is_sparse(source->type)) {
    op_replace(op, each_entry(&b, op, view_storage(&b, source), NO_VALUES, idx(&b, 0),
                              op_group(op, "inits")));
  } else {
    op_replace(op, each_element(&b, op, ZEROED(op->ctx, Values, rank_of(source->type)), 0,
                                op_group(op, "inits")));
  }
}
