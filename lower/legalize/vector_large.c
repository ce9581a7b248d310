// Vectors far beyond the register file stay in buffers, and ops on them become loops or
// transfers between those. LLVM's time grows faster than the length of unrolled code.
#include "lower/legalize/vector_large.h"

#include "frontend/ir/verify.h"
#include "lower/legalize/vector.h"

enum { MOST_LANES = 1 << 20 };

static bool is_lane_by_lane(const Op *op, Ints shape) {
  bool spreads = op->code == OP_VECTOR_BROADCAST && !is_vector(operand_type(op, 0));
  return (spreads || has_trait(op, ELEMENTWISE)) && is_large_vector(result_type(op)) &&
         SAME_LIST(result_type(op)->shape, shape);
}

static const Type *lanes_of(const Op *op) {
  return op->results.count ? result_type(op) : LAST(op->operands)->type;
}

// A piece of such an op is the same op, a little further on. Only pure ops share a loop.
static bool goes_by_pieces(const Op *op) {
  switch (op->code) {
  case OP_VECTOR_GATHER:
  case OP_VECTOR_SCATTER: return is_large_vector(lanes_of(op));
  case OP_VECTOR_CREATE_MASK:
  case OP_VECTOR_MASKEDLOAD:
  case OP_VECTOR_MASKEDSTORE: return is_large_vector(lanes_of(op)) && rank_of(lanes_of(op)) == 1;
  default: return false;
  }
}

static void move_along(Builder *b, OpCode code, OpParts *parts, Value *first) {
  if (code == OP_VECTOR_CREATE_MASK) {
    Value **bound = parts->groups.at[0].at;
    *bound = sub(b, binary(b, OP_ARITH_MAXSI, *bound, idx(b, 0)), first);
  } else if (code == OP_VECTOR_MASKEDLOAD || code == OP_VECTOR_MASKEDSTORE) {
    LAST(parts->groups.at[1]) = add(b, LAST(parts->groups.at[1]), first);
    parts->attrs = (NamedAttrs){0}; // the alignment
  }
}

// Consecutive ops that share one loop.
typedef struct {
  Ops ops;
  Values inputs, outputs;
  Map buffers; // for each of those
} Run;

static const Attr *splat_of_constant(const Value *value) {
  return constant_of(value) && is_splat(constant_of(value)) ? splat_value(constant_of(value))
                                                            : NULL;
}

static bool is_used_beyond(const Value *value, const Map *members) {
  FOR_EACH_USE (use, value)
    if (!map_get(members, use->user))
      return true;
  return false;
}

static Run start_run(Builder *b, Op *first) {
  Run run = {.buffers = scratch_map(b->ctx)};
  Map members = scratch_map(b->ctx);
  for (Op *op = first;
       op == first || (op && !goes_by_pieces(first) && is_lane_by_lane(op, lanes_of(first)->shape));
       op = op->next) {
    PUSH(b->ctx, run.ops, op);
    map_add(&members, op);
  }
  FOR_EACH (op, run.ops) {
    FOR_EACH (operand, op->operands) {
      if (!is_vector(operand->type) || map_get(&run.buffers, operand) ||
          (operand->op && map_get(&members, operand->op)))
        continue;
      PUSH(b->ctx, run.inputs, operand);
      map_put(&run.buffers, operand,
              splat_of_constant(operand) ? operand : readable_buffer(b, fixed(b, operand)));
    }
    FOR_EACH (result, op->results) {
      if (is_used_beyond(result, &members)) {
        PUSH(b->ctx, run.outputs, result);
        map_put(&run.buffers, result, buffer_for(b, result->type));
      }
    }
  }
  return run;
}

static void run_on_piece(Builder *b, const Run *run, Value *first, int64_t lanes) {
  Map pieces = scratch_map(b->ctx);
  FOR_EACH (input, run->inputs)
    map_put(&pieces, input,
            splat_of_constant(input)
                ? constant(splat_attr(vector_type(INTS(lanes), input->type->element),
                                      splat_of_constant(input)))
                : load_piece(b, map_get(&run->buffers, input), first, lanes));
  FOR_EACH (op, run->ops) {
    OpParts parts = op_parts(op);
    for (int i = 0; i < parts.groups.count; i++)
      parts.groups.at[i] = mapped_values(&pieces, parts.groups.at[i]);
    for (int i = 0; i < parts.types.count; i++)
      parts.types.at[i] = vector_type(INTS(lanes), parts.types.at[i]->element);
    move_along(b, op->code, &parts, first);
    Op *piece = build(b, op->code, parts);
    map_values(&pieces, op->results, piece->results);
  }
  FOR_EACH (output, run->outputs)
    store_piece(b, mapped(&pieces, output), map_get(&run->buffers, output), first);
}

static void loop_over_lanes(Builder *b, Op *first) {
  Run run = start_run(b, first);
  int64_t count = element_count(lanes_of(first)), rest = count % PIECE_LANES;
  Loop loop = for_begin(b, idx(b, 0), idx(b, count - rest), idx(b, PIECE_LANES), NO_VALUES);
  run_on_piece(b, &run, loop.index, PIECE_LANES);
  loop_end(b, &loop);
  if (rest)
    run_on_piece(b, &run, idx(b, count - rest), rest);
  FOR_EACH (output, run.outputs) {
    Value *held = load_buffer(b, map_get(&run.buffers, output));
    replace_uses(output, cast(b, OP_VECTOR_BITCAST, held, output->type));
  }
  for (int i = run.ops.count - 1; i >= 0; i--)
    op_erase(run.ops.at[i]);
}

// `dims` has the memref's dimension, or BROADCAST_DIM, for each of the vector's.
static NamedAttrs in_bounds_along(Context *ctx, int rank, Ints dims) {
  AffineExprs results = {0};
  Attrs flags = {0};
  FOR_EACH (dim, dims) {
    PUSH(ctx, results, dim == BROADCAST_DIM ? affine_constant(ctx, 0) : affine_dim(ctx, (int)dim));
    PUSH(ctx, flags, bool_attr(ctx, true));
  }
  return COPY(ctx, NAMED({"permutation_map", affine_map(ctx, rank, 0, results)},
                         {"in_bounds", array_attr(ctx, flags)}));
}

static Ints last_dims(const Type *memref, const Type *vector) {
  return int_range(memref->ctx, rank_of(memref) - rank_of(vector), rank_of(memref));
}

// Indices that are left out are 0.
static void replace_by_read(Builder *b, Op *op, Value *memref, Values indices, Ints dims) {
  const Type *type = result_type(op);
  indices = COPY(b->ctx, indices);
  while (indices.count < rank_of(memref->type))
    PUSH(b->ctx, indices, idx(b, 0));
  Op *read =
      BUILD(b, OP_VECTOR_TRANSFER_READ,
            .groups = GROUPS(VALUES(memref), indices, VALUES(zero_of(type->element)), NO_VALUES),
            .types = TYPES(type), .attrs = in_bounds_along(b->ctx, indices.count, dims));
  op_replace(op, read->results);
}

static Ints broadcast_dims(const Type *from, const Type *to) {
  Ints dims = last_dims(from, to);
  for (int i = 0; i < dims.count; i++)
    if (dims.at[i] < 0 || from->shape.at[dims.at[i]] == 1)
      dims.at[i] = BROADCAST_DIM;
  return dims;
}

// These ops step through their operand with some strides, as a transfer can.
static void read_from_operand(Builder *b, Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  Ints dims = op->code == OP_VECTOR_TRANSPOSE   ? op_ints(op, "permutation")
              : op->code == OP_VECTOR_BROADCAST ? broadcast_dims(from, to)
                                                : last_dims(from, to);
  Values indices = {0};
  if (op->code == OP_VECTOR_EXTRACT_STRIDED_SLICE)
    FOR_EACH (offset, op_ints(op, "offsets"))
      PUSH(b->ctx, indices, idx(b, offset));
  replace_by_read(b, op, readable_buffer(b, fixed(b, op->operands.at[0])), indices, dims);
}

static void write_from_buffer(Builder *b, Op *op) {
  const Type *memref = accessed_base(op)->type;
  BUILD(b, OP_VECTOR_TRANSFER_WRITE,
        .groups =
            GROUPS(op_group(op, "value"), op_group(op, "dest"), op_group(op, "indices"), NO_VALUES),
        .attrs = in_bounds_along(b->ctx, rank_of(memref), last_dims(memref, operand_type(op, 0))));
  op_erase(op);
}

static bool moves_scalars(const Op *op) {
  return is_large_vector(accessed_vector(op)) && !is_vector(accessed_base(op)->type->element);
}

static bool is_large_buffer(const Value *value) {
  return is_large_vector(value->type) && holding_buffer(value);
}

static void require_sizes(const Op *op, Values values) {
  FOR_EACH (value, values)
    REQUIRE(op, !is_vector(value->type) || (uint64_t)element_count(value->type) <= MOST_LANES,
            "needs %s, but mlirc compiles vectors of at most %d elements", type_text(value->type),
            MOST_LANES);
}

// Transfers take the bounds from such a mask, and never need its lanes.
static bool only_masks_transfers(const Op *mask) {
  FOR_EACH_USE (use, op_result(mask))
    if (use->user->code != OP_VECTOR_TRANSFER_READ &&
        (use->user->code != OP_VECTOR_TRANSFER_WRITE || !use_index(use)))
      return false;
  return true;
}

static void combine_mask_dims(Builder *b, Op *op) {
  Ints shape = result_type(op)->shape;
  Value *all = NULL;
  for (int dim = 0; dim < shape.count; dim++) {
    Value *mask =
        spread_vector(b, lane_mask(b, op->operands.at[dim], shape.at[dim]), INTS(dim), shape);
    all = all ? binary(b, OP_ARITH_ANDI, all, mask) : mask;
  }
  replace_with_fixed(b, op, VALUES(all));
}

// Other ops that make or use a large vector go through its buffer.
static void expand_through_buffer(Builder *b, Op *op, bool makes_large) {
  Value *operand = op->operands.count ? op->operands.at[0] : NULL;
  switch (op->code) {
  case OP_VECTOR_BROADCAST:
  case OP_VECTOR_EXTRACT_STRIDED_SLICE:
  case OP_VECTOR_TRANSPOSE:
    if (makes_large || is_large_buffer(operand))
      read_from_operand(b, op);
    break;
  case OP_VECTOR_CREATE_MASK:
    if (makes_large)
      combine_mask_dims(b, op);
    break;
  case OP_VECTOR_SHAPE_CAST:
    if (is_large_buffer(operand)) {
      Value *view = reshape_buffer(b, holding_buffer(operand), result_type(op)->shape);
      replace_with_fixed(b, op, VALUES(load_buffer(b, view)));
    }
    break;
  case OP_VECTOR_LOAD:
    if (moves_scalars(op) && !holding_buffer(op_result(op)))
      replace_by_read(b, op, operand, op_group(op, "indices"),
                      last_dims(operand->type, result_type(op)));
    break;
  case OP_VECTOR_STORE:
    if (moves_scalars(op) && (holding_buffer(operand) || constant_of(operand)))
      write_from_buffer(b, op);
    break;
  default: break;
  }
}

void expand_large_vector_op(Builder *b, Op *op) {
  require_sizes(op, op->operands);
  require_sizes(op, op->results);
  if (op->code == OP_VECTOR_CREATE_MASK && only_masks_transfers(op))
    return;
  bool makes_large = op->results.count && is_large_vector(result_type(op));
  if (goes_by_pieces(op) || (makes_large && is_lane_by_lane(op, result_type(op)->shape)))
    loop_over_lanes(b, op);
  else if (large_vector_moves[op->code] && touches(op, is_large_vector))
    large_vector_moves[op->code](b, op);
  else
    expand_through_buffer(b, op, makes_large);
}
