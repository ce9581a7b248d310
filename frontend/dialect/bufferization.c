#include "frontend/dialect/table.h"

#include "frontend/dialect/shaped.h"

static void verify_alloc_tensor(const Op *op) {
  if (op_value(op, "copy"))
    require_count(op, "sizes beside a copy", op_group(op, "sizes").count, 0);
  else
    verify_dynamic_sizes(op);
}

static void verify_same_contents(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  require_same_element(op, from, to);
  REQUIRE(op, SAME_LIST(from->shape, to->shape) && is_unranked(from) == is_unranked(to),
          "expects %s and %s to have one shape", type_text(from), type_text(to));
}

static void require_alike(const Op *op, const Type *a, const Type *b) {
  require_same_element(op, a, b);
  REQUIRE(op, shapes_compatible(a, b), "expects %s and %s to have one shape", type_text(a),
          type_text(b));
}

static void verify_clone(const Op *op) { require_alike(op, operand_type(op, 0), result_type(op)); }

static void verify_materialize(const Op *op) {
  const Type *source = operand_type(op, 0), *dest = operand_type(op, 1);
  require_alike(op, source, dest);
  require_types(op, "its results", types_of(op->results), is_tensor(dest) ? TYPES(dest) : NO_TYPES);
  REQUIRE(op, is_memref(dest) == (op_attr(op, "writable") != NULL),
          "must be marked writable exactly when the destination is a memref");
  REQUIRE(op, is_memref(dest) || !op_attr(op, "restrict"),
          "can be marked restrict only when the destination is a memref");
}

static void verify_dealloc(const Op *op) {
  require_count(op, "conditions", op_group(op, "conditions").count, op_group(op, "memrefs").count);
  require_count(op, "results", op->results.count, op_group(op, "retained").count);
}

// @flags: no text, but an i1 result for each retained memref
static void parse_flags(Parser *p, OpParse *op, Names args) {
  (void)args;
  for (int i = 0; i < op->operands[find_slot(op->schema, "retained")].count; i++)
    give_types(p, op, "results", TYPES(bool_type(p->ctx)));
}

static void print_flags(Printer *p, const Op *op, Names args) { (void)p, (void)op, (void)args; }

static const Directive directives[] = {{"flags", parse_flags, print_flags, NULL}, {0}};

static const OpInfo ops[] = {
#include "frontend/dialect/bufferization.def"
};

DIALECT(bufferization, .directives = directives);
