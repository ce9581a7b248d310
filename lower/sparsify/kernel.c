// Each loop is planned as a merge lattice, and then emitted in one of three forms: over every
// coordinate, over one operand's entries, or as a merge of several. Each point of the lattice gets
// its own copy of the inner loops, in which the other operands are absent.
#include "lower/sparsify/kernel.h"

#include "frontend/ir/verify.h"
#include "lower/emit/structured.h"
#include "lower/sparsify/body.h"
#include "lower/sparsify/loop_order.h"
#include "lower/sparsify/workspace.h"

enum { MOST_OPERANDS = 16 };

typedef struct {
  const Lowering *l;
  const Op *op;
  int output; // among the operands
  Ints order;
  Values sizes;              // of the loops
  Ints loops[MOST_OPERANDS]; // of a sparse operand's levels
  bool output_is_zero;
  // A sparse output's entries are made at this depth, or else gathered there in the workspace.
  int output_depth;
  bool has_workspace;
  Assembler assembler;
  Workspace workspace;
} Kernel;

// Where the loops so far have got to. It is passed by value, so each case has its own.
typedef struct {
  int depth;
  OperandSet absent;
  Value *positions[MOST_OPERANDS];
  Values indices; // by loop
  Value *sum;     // a variable for the output element, once no inner loop moves it
  Value *visited; // and one that tells whether the body has run for it
} Cursor;

static Storage storage_of(const Kernel *k, int operand) {
  return (Storage){operand_type(k->op, operand), k->l->fields.at[operand]};
}

static bool has_sparse_output(const Kernel *k) { return k->loops[k->output].count; }

static Values subscripts(Builder *b, const Kernel *k, const Cursor *at, int operand) {
  return apply_affine_map(b, indexing_maps(k->op).at[operand], at->indices);
}

static Values output_coordinates(Context *ctx, const Kernel *k, const Cursor *at) {
  Values coordinates = {0};
  FOR_EACH (loop, k->loops[k->output])
    PUSH(ctx, coordinates, at->indices.at[loop]);
  return coordinates;
}

static Value *read_input(Builder *b, const Kernel *k, const Cursor *at, int operand) {
  if (at->absent & dim_bit(operand))
    return NULL;
  if (k->loops[operand].count)
    return value_at(b, storage_of(k, operand), at->positions[operand]);
  Value *field = buffer_of(k->l, operand);
  return is_memref(field->type) ? load(b, field, subscripts(b, k, at, operand)) : field;
}

static void emit_body(Builder *b, const Kernel *k, const Cursor *at) {
  Values args = {0};
  for (int operand = 0; operand < k->output; operand++)
    PUSH(b->ctx, args, read_input(b, k, at, operand));
  Value *last = k->has_workspace ? at->indices.at[LAST(k->loops[k->output])] : NULL;
  PUSH(b->ctx, args, last ? load(b, k->workspace.values, VALUES(last)) : get(b, at->sum));
  Value *result = emit_sparse_body(b, k->op, args, at->indices);
  if (last)
    workspace_store(b, &k->workspace, last, result);
  else
    set(b, at->sum, result);
  if (at->visited)
    set(b, at->visited, number_of(bool_type(b->ctx), 1));
}

static void emit_nest(Builder *b, const Kernel *k, Cursor at);

// The level of an input that the loop at hand runs along, or -1.
static int current_level(const Kernel *k, const Cursor *at, int operand) {
  return at->absent & dim_bit(operand) ? -1 : find_int(k->loops[operand], k->order.at[at->depth]);
}

static OperandSet iterated_operands(const Kernel *k, const Cursor *at) {
  OperandSet iterated = 0;
  for (int operand = 0; operand < k->output; operand++) {
    int level = current_level(k, at, operand);
    if (level >= 0 && !level_kind(operand_type(k->op, operand), level)->is_full)
      iterated |= dim_bit(operand);
  }
  return iterated;
}

// Goes on with the inner loops, at a coordinate where just the operands of `point` have entries.
static void emit_case(Builder *b, const Kernel *k, Cursor at, Value *coordinate, OperandSet point) {
  OperandSet iterated = iterated_operands(k, &at);
  for (int operand = 0; operand < k->output; operand++) {
    int level = current_level(k, &at, operand);
    if (level >= 0 && !(iterated & dim_bit(operand)))
      at.positions[operand] =
          locate_entry(b, storage_of(k, operand), level, at.positions[operand], coordinate);
  }
  at.absent |= iterated & ~point;
  at.indices.at[k->order.at[at.depth++]] = coordinate;
  emit_nest(b, k, at);
}

static Range entries_of(Builder *b, const Kernel *k, const Cursor *at, int operand) {
  int level = current_level(k, at, operand);
  Storage storage = storage_of(k, operand);
  return level_kind(storage.type, level)->entries(b, storage, level, at->positions[operand]);
}

// The stored entries, times the loops that run along no sparse input; 0 if threads cannot help.
static Value *shareable_work(Builder *b, const Kernel *k, const Cursor *at) {
  const Attr *output = indexing_maps(k->op).at[k->output];
  if (at->depth || has_sparse_output(k) || !k->l->options->optimize ||
      result_of_dim(output, (int)k->order.at[0]) < 0)
    return idx(b, 0);
  Values factors = COPY(b->ctx, k->sizes);
  Value *entries = idx(b, 0);
  for (int operand = 0; operand < k->output; operand++) {
    Storage storage = storage_of(k, operand);
    if (k->loops[operand].count)
      entries = add(b, entries, storage_buffer(storage, values_index(storage.type)).length);
    FOR_EACH (loop, k->loops[operand])
      factors.at[loop] = idx(b, 1);
  }
  return mul(b, entries, product_of(b, factors));
}

// Over every coordinate if `point` is empty, or else over its one operand's entries.
static void emit_simple_loop(Builder *b, const Kernel *k, Cursor at, OperandSet point) {
  int operand = point ? __builtin_ctzll(point) : -1;
  Range range = point ? entries_of(b, k, &at, operand)
                      : (Range){idx(b, 0), k->sizes.at[k->order.at[at.depth]]};
  SharedLoop loop = shared_begin(b, range, shareable_work(b, k, &at));
  Value *coordinate = loop.index;
  if (point) {
    at.positions[operand] = loop.index;
    coordinate =
        coordinate_at(b, storage_of(k, operand), current_level(k, &at, operand), loop.index);
  }
  emit_case(b, k, at, coordinate, point);
  shared_end(b, &loop);
}

static Value *all_of(Builder *b, Value *const *conditions, OperandSet point) {
  Value *all = number_of(bool_type(b->ctx), 1);
  for (; point; point &= point - 1)
    all = binary(b, OP_ARITH_ANDI, all, conditions[__builtin_ctzll(point)]);
  return all;
}

static void emit_cases(Builder *b, const Kernel *k, Cursor at, Value *coordinate, Lattice points,
                       Value *const *present) {
  if (!points.count)
    return;
  Branch branch = if_begin(b, all_of(b, present, points.at[0]));
  emit_case(b, k, at, coordinate, points.at[0]);
  if_else(b, &branch, NO_VALUES);
  emit_cases(b, k, at, coordinate, DROP(points, 1), present);
  if_end(b, &branch, NO_VALUES);
}

// The next coordinate of an operand, or `size` once it has no more.
static Value *peek_coordinate(Builder *b, const Kernel *k, const Cursor *at, int operand,
                              Value *position, Value *has_more, Value *size) {
  Branch more = if_begin(b, has_more);
  Value *next = coordinate_at(b, storage_of(k, operand), current_level(k, at, operand), position);
  if_else(b, &more, VALUES(next));
  return if_end(b, &more, VALUES(size)).at[0];
}

// The loop carries the lowest coordinate not yet visited, and then a position for each operand.
static void emit_merge_loop(Builder *b, const Kernel *k, Cursor at, Lattice lattice) {
  Value *size = k->sizes.at[k->order.at[at.depth]];
  Value *ends[MOST_OPERANDS], *has_more[MOST_OPERANDS], *next[MOST_OPERANDS],
      *present[MOST_OPERANDS];
  Ints merged = {0};
  Values carried = COPY(b->ctx, VALUES(idx(b, 0)));
  for (OperandSet rest = lattice.at[0]; rest; rest &= rest - 1) {
    PUSH(b->ctx, merged, __builtin_ctzll(rest));
    Range range = entries_of(b, k, &at, (int)LAST(merged));
    PUSH(b->ctx, carried, range.begin);
    ends[LAST(merged)] = range.end;
  }

  Loop loop = while_begin(b, carried);
  for (int i = 0; i < merged.count; i++)
    has_more[merged.at[i]] = compare(b, CMP_ULT, loop.carried.at[i + 1], ends[merged.at[i]]);
  Value *goes_on = number_of(bool_type(b->ctx), 0);
  FOR_EACH (point, lattice)
    goes_on =
        binary(b, OP_ARITH_ORI, goes_on,
               point ? all_of(b, has_more, point) : compare(b, CMP_ULT, loop.carried.at[0], size));
  while_do(b, &loop, goes_on);

  Value *coordinate = visits_everything(lattice) ? loop.carried.at[0] : size;
  for (int i = 0; i < merged.count; i++) {
    int operand = (int)merged.at[i];
    Value *position = loop.carried.at[i + 1];
    next[operand] = peek_coordinate(b, k, &at, operand, position,
                                    compare(b, CMP_ULT, position, ends[operand]), size);
    coordinate = min_index(b, coordinate, next[operand]);
    at.positions[operand] = position;
  }
  carried.at[0] = add(b, coordinate, idx(b, 1));
  for (int i = 0; i < merged.count; i++) {
    present[merged.at[i]] = compare(b, CMP_EQ, next[merged.at[i]], coordinate);
    Value *step = convert(b, present[merged.at[i]], index_type(b->ctx), AS_UNSIGNED);
    carried.at[i + 1] = add(b, loop.carried.at[i + 1], step);
  }
  emit_cases(b, k, at, coordinate, lattice, present);
  while_end(b, &loop, carried);
}

static void emit_loop(Builder *b, const Kernel *k, Cursor at) {
  if (at.depth == k->order.count) {
    emit_body(b, k, &at);
    return;
  }
  Lattice lattice =
      body_lattice(k->op, (Presence){at.absent, iterated_operands(k, &at), k->output_is_zero});
  if (lattice.count == 1 && __builtin_popcountll(lattice.at[0]) <= 1)
    emit_simple_loop(b, k, at, lattice.at[0]);
  else if (lattice.count)
    emit_merge_loop(b, k, at, lattice);
}

static void emit_dense_element(Builder *b, const Kernel *k, Cursor at) {
  Value *output = buffer_of(k->l, k->output);
  Values where = subscripts(b, k, &at, k->output);
  at.sum = variable(b, load(b, output, where));
  emit_loop(b, k, at);
  store(b, get(b, at.sum), output, where);
}

static void emit_sparse_element(Builder *b, const Kernel *k, Cursor at) {
  at.sum = variable(b, zero_of(result_type(k->op)->element));
  at.visited = variable(b, number_of(bool_type(b->ctx), 0));
  emit_loop(b, k, at);
  Branch visited = if_begin(b, get(b, at.visited));
  assembler_append(b, &k->assembler, output_coordinates(b->ctx, k, &at), get(b, at.sum));
  if_end(b, &visited, NO_VALUES);
}

static void emit_nest(Builder *b, const Kernel *k, Cursor at) {
  if (at.depth != k->output_depth) {
    emit_loop(b, k, at);
  } else if (k->has_workspace) {
    emit_loop(b, k, at);
    Values coordinates = output_coordinates(b->ctx, k, &at);
    workspace_flush(b, &k->workspace, &k->assembler, SLICE(coordinates, 0, coordinates.count - 1));
  } else {
    (has_sparse_output(k) ? emit_sparse_element : emit_dense_element)(b, k, at);
  }
}

static Value *operand_dim(Builder *b, const Kernel *k, int operand, int dim) {
  Storage storage = storage_of(k, operand);
  return is_sparse(storage.type) ? to_dims(b, storage.type, level_sizes(b, storage)).at[dim]
                                 : dim_of(b, storage.fields.at[0], dim);
}

static void plan_loops(Builder *b, Kernel *k) {
  Attrs maps = indexing_maps(k->op);
  k->order = choose_loop_order(k->op);
  k->sizes = ZEROED(b->ctx, Values, k->order.count);
  for (int operand = 0; operand <= k->output; operand++) {
    if (is_sparse(operand_type(k->op, operand)))
      k->loops[operand] = level_loops(k->op, operand);
    for (int loop = 0; loop < k->sizes.count; loop++)
      if (!k->sizes.at[loop] && result_of_dim(maps.at[operand], loop) >= 0)
        k->sizes.at[loop] = operand_dim(b, k, operand, result_of_dim(maps.at[operand], loop));
  }
  for (int depth = 0; depth < k->order.count; depth++)
    if (map_dims(LAST(maps)) & dim_bit(k->order.at[depth]))
      k->output_depth = depth + 1;
  k->has_workspace = has_sparse_output(k) && k->output_depth > k->loops[k->output].count;
  if (k->has_workspace)
    k->output_depth = k->loops[k->output].count - 1;
}

// The tensor's op has been erased by now, but still says how the tensor was made.
static bool starts_as_zero(const Value *tensor) {
  while (defined_by(tensor, OP_TENSOR_CAST))
    tensor = tensor->op->operands.at[0];
  return defined_by(tensor, OP_TENSOR_EMPTY) ||
         (defined_by(tensor, OP_BUFFERIZATION_ALLOC_TENSOR) && !op_value(tensor->op, "copy"));
}

Values lower_sparse_kernel(Builder *b, const Lowering *l) {
  const Op *op = l->op;
  REQUIRE(op, op->results.count == 1 && op->operands.count <= MOST_OPERANDS,
          "is supported on sparse tensors only with one output and at most %d operands",
          MOST_OPERANDS);
  Kernel k = {l, op, .output = input_count(op)};
  if (l->options->optimize && !l->options->strict_fp)
    relax_float_ops(op);
  plan_loops(b, &k);
  Cursor start = {.indices = ZEROED(b->ctx, Values, k.order.count)};
  for (int operand = 0; operand < k.output; operand++)
    start.positions[operand] = idx(b, 0);
  if (!has_sparse_output(&k)) {
    emit_nest(b, &k, start);
    return l->fields.at[k.output];
  }

  REQUIRE(op, starts_as_zero(LAST(op->operands)) || overwrites_operand(op, k.output),
          "is supported with a sparse output only if that starts empty");
  Storage initial = storage_of(&k, k.output);
  Values sizes = level_sizes(b, initial);
  k.output_is_zero = true;
  k.assembler = assembler_begin(b, initial.type, sizes);
  if (k.has_workspace)
    k.workspace = workspace_create(b, initial.type->element, LAST(sizes));
  emit_nest(b, &k, start);
  if (k.has_workspace)
    workspace_free(b, &k.workspace);
  free_storage(b, initial);
  return assembler_end(b, &k.assembler).fields;
}
