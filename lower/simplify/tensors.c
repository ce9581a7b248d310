// Ops on dense tensors that come to nothing, or to something simpler.
#include "frontend/dialect/linalg.h"
#include "frontend/dialect/shaped.h"
#include "lower/emit/tensor.h"
#include "lower/simplify/rewrites.h"

static bool is_reshape(const Op *op) {
  return op && (op->code == OP_TENSOR_COLLAPSE_SHAPE || op->code == OP_TENSOR_EXPAND_SHAPE);
}

// Whether the first operand and the result have no encoding.
static bool is_plain(const Op *op) {
  return !operand_type(op, 0)->encoding && !result_type(op)->encoding;
}

static bool replace(Builder *b, Op *op, Value *tensor) {
  op_replace(op, VALUES(cast(b, OP_TENSOR_CAST, tensor, result_type(op))));
  return true;
}

// Any reshape of an empty or filled tensor is another such. So is a slice, but that may have a
// place to go back to.
bool remake_uniform_view(Builder *b, Op *op) {
  if ((!is_reshape(op) && op->code != OP_TENSOR_EXTRACT_SLICE) || !is_plain(op))
    return false;
  const Value *source = op->operands.at[0];
  Value *filler = source->op ? filled_value(source->op) : NULL;
  if ((!filler && !defined_by(source, OP_TENSOR_EMPTY)) ||
      (!is_reshape(op) && !has_one_use(source)))
    return false;
  Values sizes = {0};
  while (sizes.count < rank_of(result_type(op))) {
    PUSH(b->ctx, sizes, known_dim(op_result(op), sizes.count));
    if (!LAST(sizes))
      return false;
  }
  Value *empty = empty_tensor(b, result_type(op), sizes);
  return replace(b, op, filler ? op_result(fill(b, filler, empty)) : empty);
}

// How many dimensions of `wide` each of `narrow` stands for, if it is a collapse of that.
static bool find_groups(Ints wide, Ints narrow, Ints *lengths) {
  int next = 0;
  for (int i = 0; i < narrow.count; i++) {
    int first = next;
    int64_t size = 1;
    while (next < wide.count && (next == first || size < narrow.at[i] || i == narrow.count - 1))
      size *= wide.at[next++];
    if (next == first || size != narrow.at[i])
      return false;
    lengths->at[lengths->count++] = next - first;
  }
  return true;
}

// Two reshapes in a row, where one or none would do.
bool merge_reshapes(Builder *b, Op *op) {
  const Op *first = op->operands.at[0]->op;
  if (!is_reshape(first) || !is_plain(first) || !is_plain(op))
    return false;
  Value *source = first->operands.at[0];
  Ints from = source->type->shape, to = result_type(op)->shape;
  if (op->code == OP_TENSOR_COLLAPSE_SHAPE && first->code == OP_TENSOR_EXPAND_SHAPE &&
      op_attr(op, "reassociation") == op_attr(first, "reassociation"))
    return replace(b, op, source);
  if (shape_size(from) <= 0 || shape_size(from) != shape_size(to))
    return false;
  Ints lengths = {ZEROED(b->ctx, Ints, MIN(from.count, to.count)).at, 0, 0};
  bool collapses = to.count <= from.count;
  if (!find_groups(collapses ? from : to, collapses ? to : from, &lengths))
    return false;
  return replace(b, op,
                 collapses
                     ? collapse_tensor(b, source, lengths)
                     : expand_tensor(b, source, lengths, all_sizes(result_type(op), NO_VALUES)));
}

// A slice that is the whole tensor.
bool drop_whole_slice(Builder *b, Op *op) {
  Value *source = op->operands.at[0];
  const Value *whole = op->operands.at[op->code == OP_TENSOR_INSERT_SLICE];
  Window window = window_of(op);
  if (!is_plain(op) || rank_of(source->type) != rank_of(result_type(op)))
    return false;
  for (int dim = 0; dim < window.sizes.count; dim++)
    if (known_int(window.offsets.at[dim]) || known_int(window.steps.at[dim]) != 1 ||
        window.sizes.at[dim] != known_dim(whole, dim) ||
        window.sizes.at[dim] != known_dim(source, dim))
      return false;
  return replace(b, op, source);
}

// A generic that only copies a tensor gives that tensor.
bool drop_copy(Builder *b, Op *op) {
  const Block *body = op_body(op, 0);
  if (op->results.count != 1 || op->operands.count != 2 || body->first != body->last ||
      body->last->operands.at[0] != body->args.at[0] || !is_plain(op))
    return false;
  Attrs maps = indexing_maps(op);
  if (operand_type(op, 0) != result_type(op) || !has_static_shape(result_type(op)) ||
      maps.at[0] != maps.at[1] || !is_permutation(maps.at[0]))
    return false;
  return replace(b, op, op->operands.at[0]);
}

// tensor.from_elements of numbers that are all known.
bool gather_constants(Builder *b, Op *op) {
  const Type *type = result_type(op);
  if (type->encoding || !op->operands.count ||
      !(is_integral(type->element) || is_float(type->element)))
    return false;
  Text bytes = scratch_text(b->ctx);
  FOR_EACH (element, op->operands) {
    const Attr *number = constant_of(element);
    if (!number || (number->kind != ATTR_INTEGER && number->kind != ATTR_FLOAT))
      return false;
    append_scalar(&bytes, number);
  }
  const Attr *elements = dense_attr(type, (Bytes){text_string(&bytes), bytes.size});
  return replace(b, op,
                 op_result(BUILD(b, OP_ARITH_CONSTANT, .attrs = NAMED({"value", elements}))));
}
