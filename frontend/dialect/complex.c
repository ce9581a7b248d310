#include "frontend/dialect/table.h"

static void verify_constant(const Op *op) {
  Attrs parts = op_attr(op, "value")->elements;
  require_count(op, "parts", parts.count, 2);
  FOR_EACH (part, parts)
    REQUIRE(op,
            (part->kind == ATTR_FLOAT || part->kind == ATTR_INTEGER) &&
                part->type == result_type(op)->element,
            "expects both parts to be %s", type_text(result_type(op)->element));
}

static void verify_float_parts(const Op *op) {
  const Type *type = op->code == OP_COMPLEX_CREATE ? result_type(op) : operand_type(op, 0);
  REQUIRE(op, is_float(type->element), "expects float parts, but finds %s", type_text(type));
}

static void verify_bitcast(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  const Type *pair = is_complex(from) ? from : to, *whole = is_complex(from) ? to : from;
  if (from == to)
    return;
  REQUIRE(op, is_complex(pair) && (is_integer(whole) || is_float(whole)),
          "expects a complex number on one side, and an integer or float on the other");
  REQUIRE(op, whole->width == 2 * pair->element->width, "expects %s and %s to have one width",
          type_text(from), type_text(to));
}

static Value *fold_create(const Op *op) {
  const Attr *real = constant_of(op->operands.at[0]), *imaginary = constant_of(op->operands.at[1]);
  if (real && imaginary)
    return constant(array_attr(op->ctx, ATTRS(real, imaginary)));
  const Op *re = defined_by(op->operands.at[0], OP_COMPLEX_RE);
  const Op *im = defined_by(op->operands.at[1], OP_COMPLEX_IM);
  return re && im && re->operands.at[0] == im->operands.at[0] ? re->operands.at[0] : NULL;
}

static Value *fold_part(const Op *op) {
  int part = op->code == OP_COMPLEX_IM;
  const Op *create = defined_by(op->operands.at[0], OP_COMPLEX_CREATE);
  const Attr *pair = constant_of(op->operands.at[0]);
  return create ? create->operands.at[part] : pair ? constant(pair->elements.at[part]) : NULL;
}

static Value *fold_involution(const Op *op) {
  const Op *inner = defined_by(op->operands.at[0], op->code);
  return inner ? inner->operands.at[0] : NULL;
}

// `#complex.number<:f32 1.0, 0.0>`, which only sparse encodings use. It is passed on as text.
static const Attr *parse_complex_attr(Parser *p, const char *mnemonic) {
  if (!same_text(mnemonic, "number"))
    return NULL;
  Attrs parts = {0};
  expect(p, "<");
  expect(p, ":");
  const Type *element = parse_type(p);
  if (!is_float(element))
    PARSE_ERROR(p, "expected a float type before these parts");
  FOR_EACH (mark, NAMES(",", ">")) {
    PUSH(p->ctx, parts, parse_attr_of_type(p, element));
    expect(p, mark);
  }
  if (consume(p, ":") && parse_type(p) != complex_type(element))
    PARSE_ERROR(p, "expected the type complex<%s> before this", type_text(element));
  Printer text = {.ctx = p->ctx, .out = scratch_text(p->ctx)};
  PRINT(&text, "#complex.number<:", element);
  for (int i = 0; i < parts.count; i++) {
    PRINT(&text, i ? ", " : " ");
    print_attr_without_type(&text, parts.at[i]);
  }
  PRINT(&text, ">");
  return opaque_attr(p->ctx, text_string(&text.out), complex_type(element));
}

static const OpInfo ops[] = {
#include "frontend/dialect/complex.def"
};

DIALECT(complex, .parse_attr = parse_complex_attr);
