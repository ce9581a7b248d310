// Folds of vector ops. None of them assumes a value of vscale.
#include "frontend/dialect/vector_hooks.h"

enum {
  // Each link of a chain of folds makes a constant, and each fold may look along the chain.
  MOST_FOLDED_ELEMENTS = 1024,
  LONGEST_CHAIN = 64,
  MOST_LISTED_ELEMENTS = 1 << 20,
};

static Value *constant_from(const Type *type, const Text *bytes) {
  return constant(is_vector(type) ? dense_attr(type, text_bytes(bytes))
                                  : scalar_attr(type, bytes->at));
}

// A number or a dense attribute, or NULL.
static const Attr *known_elements(const Value *value) {
  const Attr *known = constant_of(value);
  return known && (known->kind == ATTR_DENSE || known->kind == ATTR_INTEGER ||
                   known->kind == ATTR_FLOAT)
             ? known
             : NULL;
}

static Value *spread(const Attr *number, const Type *type) {
  return constant(is_vector(type) ? splat_attr(type, number) : number);
}

// The one number that all of the operands' elements are, or NULL.
static const Attr *common_number(Values operands) {
  const Attr *number = NULL;
  FOR_EACH (operand, operands) {
    const Attr *known = known_elements(operand);
    if (!known || is_shaped(splat_value(known)->type) || (number && number != splat_value(known)))
      return NULL;
    number = splat_value(known);
  }
  return number;
}

static Value *fold_constant_lanes(const Op *op) {
  const Type *type = result_type(op);
  const Attr *number = common_number(op->operands);
  if (number)
    return spread(number, type);
  int64_t total = 0;
  FOR_EACH (operand, op->operands) {
    int64_t count = element_count(operand->type);
    if (!known_elements(operand) || operand->type->scalable || count < 0 ||
        (total += count) > MOST_FOLDED_ELEMENTS)
      return NULL;
  }
  if (type->scalable || (uint64_t)element_count(type) > MOST_FOLDED_ELEMENTS)
    return NULL;
  Text pool = scratch_text(op->ctx), bytes = scratch_text(op->ctx);
  size_t size = attr_element_size(element_of(type));
  FOR_EACH (operand, op->operands) {
    Bytes own = known_elements(operand)->bytes;
    for (size_t done = 0; done < size * (size_t)element_count(operand->type); done += own.size)
      text_append(&pool, own.at, own.size);
  }
  FOR_EACH (lane, source_lanes(op, 0))
    text_append(&bytes, pool.at + size * (size_t)MAX(lane, 0), size);
  return constant_from(type, &bytes);
}

// Whether a shuffle's mask is just the parts of one operand, in order.
static bool shuffles_only(const Op *op, int operand) {
  const Type *type = result_type(op);
  if (operand_type(op, operand) != type)
    return false;
  int64_t first = operand ? operand_type(op, 0)->shape.at[0] : 0;
  Ints mask = op_ints(op, "mask"), own = int_range(op->ctx, first, first + mask.count);
  return SAME_LIST(mask, own);
}

Value *fold_rearrangement(const Op *op) {
  if (op->code == OP_VECTOR_SHUFFLE) {
    for (int i = 0; i < 2; i++)
      if (shuffles_only(op, i))
        return op->operands.at[i];
  } else if (op->code != OP_VECTOR_TRANSPOSE && operand_type(op, 0) == result_type(op)) {
    return op->operands.at[0];
  }
  return fold_constant_lanes(op);
}

// A cast of a cast may be where it began.
Value *fold_vector_cast(const Op *op) {
  const Op *inner = defined_by(op->operands.at[0], op->code);
  if (inner && operand_type(inner, 0) == result_type(op))
    return inner->operands.at[0];
  if (op->code == OP_VECTOR_SHAPE_CAST || operand_type(op, 0) == result_type(op))
    return fold_rearrangement(op);
  const Attr *known = known_elements(op->operands.at[0]);
  if (!known || known->type->element->width != result_type(op)->element->width)
    return NULL;
  return constant(dense_attr(result_type(op), known->bytes));
}

Value *fold_vector_transpose(const Op *op) {
  Ints order = op_ints(op, "permutation");
  const Op *inner = defined_by(op->operands.at[0], OP_VECTOR_TRANSPOSE);
  bool keeps = true, undoes = inner != NULL;
  for (int i = 0; i < order.count; i++) {
    keeps &= order.at[i] == i;
    undoes = undoes && op_ints(inner, "permutation").at[order.at[i]] == i;
  }
  return keeps ? op->operands.at[0] : undoes ? inner->operands.at[0] : fold_constant_lanes(op);
}

static bool are_disjoint(Ints a, Ints b) {
  for (int i = 0; i < MIN(a.count, b.count); i++)
    if (a.at[i] != b.at[i] && a.at[i] >= 0 && b.at[i] >= 0)
      return true;
  return false;
}

// The value that an earlier op put at a static position of `vector`, or NULL.
static Value *part_put_at(const Value *vector, Ints position) {
  const Op *op = defined_by(vector, OP_VECTOR_INSERT);
  for (int steps = 0; op && steps < LONGEST_CHAIN; steps++) {
    Ints written = op_static(op, "position");
    if (!are_disjoint(written, position))
      return SAME_LIST(written, position) ? op->operands.at[0] : NULL;
    op = defined_by(op->operands.at[1], OP_VECTOR_INSERT);
  }
  op = defined_by(vector, OP_VECTOR_FROM_ELEMENTS);
  if (!op || position.count != rank_of(vector->type))
    return NULL;
  int64_t number = 0;
  for (int i = 0; i < position.count; i++)
    number = number * vector->type->shape.at[i] + position.at[i];
  return op->operands.at[number];
}

static bool has_static_position(const Op *op) {
  FOR_EACH (index, op_static(op, "position"))
    if (index < 0)
      return false;
  return true;
}

Value *fold_vector_extract(const Op *op) {
  Value *source = op->operands.at[0];
  const Op *broadcast = defined_by(source, OP_VECTOR_BROADCAST);
  const Attr *number = common_number(VALUES(source));
  if (number)
    return spread(number, result_type(op));
  if (broadcast && operand_type(broadcast, 0) == result_type(op))
    return broadcast->operands.at[0];
  if (!has_static_position(op))
    return NULL;
  Value *part = part_put_at(source, op_static(op, "position"));
  return part && part->type == result_type(op) ? part : fold_rearrangement(op);
}

Value *fold_vector_insert(const Op *op) {
  return has_static_position(op) ? fold_rearrangement(op) : NULL;
}

static bool can_list(const Type *vector) {
  return !vector->scalable && (uint64_t)element_count(vector) <= MOST_LISTED_ELEMENTS;
}

Value *fold_vector_step(const Op *op) {
  const Type *type = result_type(op);
  if (!can_list(type))
    return NULL;
  Ints steps = int_range(op->ctx, 0, element_count(type));
  return constant(dense_attr(type, (Bytes){(const char *)steps.at, LIST_SIZE(steps)}));
}

// Appends a flag for each element of `shape`: whether it is within `bounds`, if `set`.
static void append_flags(Text *flags, Ints shape, Ints bounds, bool set) {
  if (!shape.count) {
    text_append(flags, set ? "\1" : "", 1);
    return;
  }
  for (int64_t i = 0; i < shape.at[0]; i++)
    append_flags(flags, DROP(shape, 1), DROP(bounds, 1), set && i < bounds.at[0]);
}

Value *fold_vector_mask_bounds(const Op *op) {
  const Type *type = result_type(op);
  bool is_constant = op->code == OP_VECTOR_CONSTANT_MASK;
  Ints bounds = is_constant ? op_ints(op, "mask_dim_sizes") : known_ints(op->operands);
  Ints shape = rank_of(type) ? type->shape : COPY(op->ctx, INTS(1));
  bool is_full = is_constant || !type->scalable;
  for (int i = 0; i < bounds.count; i++) {
    if (bounds.at[i] != DYNAMIC && bounds.at[i] <= 0)
      return constant(zero_attr(type));
    is_full &= bounds.at[i] >= shape.at[i];
  }
  if (is_full)
    return constant(integer_attr(type, 1));
  if (find_int(bounds, DYNAMIC) >= 0 || !can_list(type))
    return NULL;
  Text flags = scratch_text(op->ctx);
  append_flags(&flags, shape, bounds, true);
  return constant_from(type, &flags);
}
