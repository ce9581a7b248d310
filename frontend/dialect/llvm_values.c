// The llvm dialect's constants, casts, aggregates and vectors.
#include "frontend/dialect/llvm_hooks.h"

const Type *member_type(const Type *aggregate, int64_t index) {
  if (aggregate->kind == TYPE_LLVM_ARRAY)
    return index >= 0 && index < aggregate->shape.at[0] ? aggregate->element : NULL;
  return index >= 0 && index < aggregate->members.count ? aggregate->members.at[index] : NULL;
}

// An integer is cut or extended to its type. A float may be given as its bits.
static bool number_fits(const Type *written, const Type *type) {
  if (is_complex(written))
    return type->kind == TYPE_LLVM_STRUCT && type->members.count == 2 &&
           number_fits(written->element, type->members.at[0]) &&
           type->members.at[0] == type->members.at[1];
  if (is_integral(written))
    return is_integer(type);
  return is_float(written) &&
         (written == type || (is_integer(type) && type->width == written->width));
}

static bool elements_fit(const Attr *value, const Type *type) {
  int64_t count = 1;
  for (; is_vector(type) || type->kind == TYPE_LLVM_ARRAY; type = type->element) {
    if (type->scalable && !is_splat(value))
      return false;
    count = size_multiply(count, type->shape.at[0]);
  }
  return count == element_count(value->type) && number_fits(value->type->element, type);
}

static bool constant_fits(const Attr *value, const Type *type) {
  FOR_EACH (blank, NAMES("#llvm.zero", "#llvm.undef", "#llvm.poison"))
    if (is_opaque_attr(value, blank))
      return true;
  if (value->kind == ATTR_STRING)
    return type->kind == TYPE_LLVM_ARRAY && type->element == integer_type(type->ctx, 8) &&
           (size_t)type->shape.at[0] == value->bytes.size;
  if (value->kind == ATTR_INTEGER || value->kind == ATTR_FLOAT)
    return number_fits(value->type, type);
  if (value->kind != ATTR_ARRAY)
    return value->kind != ATTR_TYPE && value->type && is_shaped(value->type) &&
           elements_fit(value, type);
  for (int i = 0; i < value->elements.count; i++)
    if (!member_type(type, i) || !constant_fits(value->elements.at[i], member_type(type, i)))
      return false;
  return is_aggregate(type) && !member_type(type, value->elements.count);
}

void require_llvm_constant(const Op *op, const Attr *value, const Type *type) {
  REQUIRE(op, constant_fits(value, type), "cannot make %s from %.80s", type_text(type),
          attr_text(value));
}

void verify_llvm_constant(const Op *op) {
  require_llvm_constant(op, op_attr(op, "value"), result_type(op));
}

void verify_llvm_cast(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  int growth = element_of(to)->width - element_of(from)->width;
  OpCode code = meaning_of(op);
  REQUIRE(op, with_element(from, element_of(to)) == to, "expects %s and %s to have one shape",
          type_text(from), type_text(to));
  if (code == OP_ARITH_EXTSI || code == OP_ARITH_EXTUI)
    REQUIRE(op, growth > 0, "expects the result to be wider than the operand");
  if (code == OP_ARITH_TRUNCI)
    REQUIRE(op, growth <= 0, "expects the result to be no wider than the operand");
}

static int64_t bit_count(const Type *type) {
  return size_multiply(element_of(type)->width, element_count(type));
}

void verify_llvm_bitcast(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  if (is_pointer(element_of(from)) || is_pointer(element_of(to)))
    REQUIRE(op, from == to, "can cast a pointer only to its own type");
  REQUIRE(op, bit_count(from) == bit_count(to), "expects %s and %s to have one size",
          type_text(from), type_text(to));
}

static const Type *type_at(Loc loc, const Type *container, Ints position) {
  const Type *type = container;
  FOR_EACH (index, position) {
    type = is_aggregate(type) ? member_type(type, index) : NULL;
    if (!type)
      error_at(container->ctx, loc, "%s has no member at this position", type_text(container));
  }
  return type;
}

void parse_container(Parser *p, OpParse *op, Names args) {
  (void)args;
  const Type *container = parse_type(p);
  give_types(p, op, "container", TYPES(container));
  give_types(p, op, "member",
             TYPES(type_at(op->loc, container, find_attr(op->attrs, "position")->ints)));
}

void print_container(Printer *p, const Op *op, Names args) {
  (void)args;
  PRINT(p, operand_type(op, 0));
}

void verify_llvm_member(const Op *op) {
  REQUIRE(op, is_aggregate(operand_type(op, 0)), "expects a struct or an array");
  const Type *type = type_at(op->loc, operand_type(op, 0), op_ints(op, "position"));
  require_types(op, "the member", types_of(op_group(op, "member")), TYPES(type));
}

// Looks back through the insertions at other positions, but only so far, to stay linear.
Value *fold_llvm_extractvalue(const Op *op) {
  enum { MOST_STEPS = 2 * MAX_RANK };
  Ints wanted = op_ints(op, "position");
  const Op *insert = op;
  for (int step = 0; step < MOST_STEPS; step++) {
    insert = defined_by(insert->operands.at[0], OP_LLVM_INSERTVALUE);
    if (!insert)
      return NULL;
    Ints written = op_ints(insert, "position");
    int common = MIN(written.count, wanted.count);
    if (SAME_LIST(SLICE(written, 0, common), SLICE(wanted, 0, common)))
      return written.count == wanted.count ? insert->operands.at[1] : NULL;
  }
  return NULL;
}

Types infer_llvm_shuffle(const OpParts *parts) {
  Type type = *parts->operands.at[0]->type;
  const Attr *mask = find_attr(parts->attrs, "mask");
  if (is_vector(&type) && mask && mask->ints.count)
    type.shape = COPY(type.ctx, INTS(mask->ints.count));
  return COPY(type.ctx, TYPES(make_type(type.ctx, type)));
}

void verify_llvm_shuffle(const Op *op) {
  const Type *type = operand_type(op, 0);
  Ints mask = op_ints(op, "mask");
  require_same_element(op, type, result_type(op));
  require_count(op, "lanes in the result", element_count(result_type(op)), mask.count);
  FOR_EACH (lane, mask)
    REQUIRE(op, !type->scalable || !lane, "can only repeat lane 0 of a scalable vector");
}

void verify_llvm_subvector(const Op *op) {
  enum { MOST_BITS = 1 << 17 };
  const Type *whole = op_value(op, "whole")->type, *part = op_value(op, "part")->type;
  REQUIRE(op, bit_count(whole) <= MOST_BITS && bit_count(part) <= MOST_BITS,
          "expects vectors of at most %d bits", MOST_BITS);
  REQUIRE(op, whole->scalable || !part->scalable,
          "cannot have a scalable part in a vector of fixed length");
}

void verify_llvm_interleave(const Op *op) {
  Type doubled = *operand_type(op, 0);
  doubled.shape = INTS(size_multiply(2, doubled.shape.at[0]));
  require_types(op, "its result", types_of(op->results), TYPES(make_type(op->ctx, doubled)));
}

void verify_llvm_matrix_product(const Op *op) {
  int64_t rows = op_int(op, "lhs_rows"), depth = op_int(op, "lhs_columns");
  int64_t columns = op_int(op, "rhs_columns");
  require_count(op, "elements on the left", element_count(operand_type(op, 0)), rows * depth);
  require_count(op, "elements on the right", element_count(operand_type(op, 1)), depth * columns);
  require_count(op, "elements in the result", element_count(result_type(op)), rows * columns);
}
