// Older ops of linalg.
#include "frontend/text/older/rule.h"

static const char *cast_op(const Type *from, const Type *to, bool is_unsigned) {
  if (is_integral(from) && is_integral(to) && is_index(from) != is_index(to))
    return "index_cast";
  if (is_integer(from) && is_float(to))
    return is_unsigned ? "uitofp" : "sitofp";
  if (is_float(from) && is_integer(to))
    return is_unsigned ? "fptoui" : "fptosi";
  if (from->kind != to->kind || from->width == to->width)
    return NULL;
  if (is_float(from))
    return from->width < to->width ? "extf" : "truncf";
  return from->width > to->width ? "trunci" : is_unsigned ? "extui" : "extsi";
}

// NULL if no cast is needed, or none exists.
static const char *cast_scalar(Rewrite *r, const char *value, const Type *from, const Type *to,
                               bool is_unsigned) {
  const char *op = cast_op(from, to, is_unsigned);
  return op ? define(r, "arith.%s %s : %s to %s", op, value, type_text(from), type_text(to)) : NULL;
}

static const char *cast_to_element(Rewrite *r, const Hole *value) {
  return cast_scalar(r, hole_text(value), hole_type(hole_named(r, "!s")),
                     element_of(hole_type(hole_named(r, "!t"))), false);
}

// `exp`, of `fun = #linalg.unary_fn<exp>`.
static const char *case_name(Rewrite *r, const char *attr_name, const char *otherwise) {
  const Attr *attr = hole_attr(hole_named(r, "{a}"), attr_name);
  if (attr && attr->kind == ATTR_ENUM)
    for (const EnumCase *known = attr->enumeration->cases; known->name; known++)
      if (known->value == attr->integer)
        return known->name;
  return otherwise;
}

// The input with the output's element type, in a temporary that is shaped like the output.
static const char *cast_elements(Rewrite *r, const char *value, const Type *from, const Type *to) {
  const char *out = hole_text(hole_named(r, "%o")), *type = type_text(to);
  if (is_memref(to)) {
    out = define(r, "bufferization.clone %s : %s to %s", out, type, type);
    text_format(&r->after, "memref.dealloc %s : %s\n", out, type);
  }
  const char *copy =
      format(r->ctx, "linalg.copy {cast = #linalg.type_fn<%s>} ins(%s : %s) outs(%s : %s)",
             case_name(r, "cast", "cast_signed"), value, type_text(from), out, type);
  if (is_tensor(to))
    return define(r, "%s -> %s", copy, type);
  text_format(&r->before, "%s\n", copy);
  return out;
}

typedef struct {
  const char *value;
  const Type *type;
} Input;

static Input cast_input(Rewrite *r, Input input, const Type *out) {
  const char *type = type_text(input.type);
  if (element_of(input.type) == element_of(out))
    return input;
  if (rank_of(input.type))
    return (Input){cast_elements(r, input.value, input.type, out), out};
  if (is_shaped(input.type))
    input.value =
        define(r, "%s %s[] : %s", is_tensor(input.type) ? "tensor.extract" : "memref.load",
               input.value, type);
  const char *cast = cast_scalar(r, input.value, element_of(input.type), element_of(out),
                                 same_text(case_name(r, "cast", ""), "cast_unsigned"));
  return (Input){cast ? cast : input.value, element_of(out)};
}

// The kind, maps and inputs of linalg.elementwise, which neither casts nor broadcasts by itself.
static const char *elementwise(Rewrite *r, const Hole *inputs) {
  Holes values = hole_items(inputs), types = hole_items(hole_named(r, "$types"));
  const Type *out = hole_type(hole_named(r, "!t"));
  if (values.count != types.count)
    return NULL;
  const char *identity = attr_text(identity_map(r->ctx, rank_of(out)));
  Names names = {0}, type_names = {0}, maps = {0};
  for (int i = 0; i < values.count; i++) {
    Input input = cast_input(r, (Input){hole_text(&values.at[i]), hole_type(&types.at[i])}, out);
    PUSH(r->ctx, names, input.value);
    PUSH(r->ctx, type_names, type_text(input.type));
    PUSH(r->ctx, maps,
         rank_of(input.type) ? identity
                             : attr_text(affine_map(r->ctx, rank_of(out), 0, (AffineExprs){0})));
  }
  return format(r->ctx, "kind=#linalg.elementwise_kind<%s> indexing_maps = [%s, %s] ins(%s : %s)",
                case_name(r, "fun", values.count == 1 ? "exp" : "add"), joined(r->ctx, maps),
                identity, joined(r->ctx, names), joined(r->ctx, type_names));
}

// The body of linalg.map has an argument for the output now.
static const char *with_output_arg(Rewrite *r, const Hole *args) {
  const Hole *inputs = hole_named(r, "$inputs");
  int count = hole_items(args).count;
  if (count != (inputs ? hole_items(inputs).count : 0))
    return NULL;
  return format(r->ctx, "%s%s%s: %s", hole_text(args), count ? ", " : "", fresh_value(r),
                type_text(element_of(hole_type(hole_named(r, "!t")))));
}

static const RuleFunction functions[] = {
    {"cast_to_element", cast_to_element},
    {"elementwise", elementwise},
    {"with_output_arg", with_output_arg},
    {0},
};

#define ELEMWISE(name)                                                                             \
  {name, "{a} ins ( $inputs : $types ) outs ( %o : !t )",                                          \
   .replacement = "linalg.elementwise @elementwise($inputs) outs(%o : !t)"}
#define TRANSPOSED(name, suffix, dims, lhs, rhs, result)                                           \
  {name suffix, "",                                                                                \
   .replacement = name " indexing_maps = [affine_map<(" dims ") -> (" lhs ")>, affine_map<(" dims  \
                       ") -> (" rhs ")>, affine_map<(" dims ") -> (" result ")>]"}

static const Rule rules[] = {
    {"linalg.init_tensor", "[ $sizes ] {a} : !t",
     .replacement = "tensor.empty(@dynamic_sizes($sizes)) {a} : !t"},
    {"\"linalg.init_tensor\"", "( $sizes ) {a}", .replacement = "\"tensor.empty\"($sizes)"},
    {"linalg.fill", "( %x , %o ) {a} : !s , !t",
     .replacement = "linalg.fill {a} ins(%x : !s) outs(%o : !t)"},
    {"linalg.fill", "{a} ins ( %x : !s ) outs ( %o : !t )",
     .replacement = "linalg.fill {a} ins(@cast_to_element(%x) : @element(!t)) outs(%o : !t)"},
    ELEMWISE("linalg.elemwise_unary"),
    ELEMWISE("linalg.elemwise_binary"),
    {"linalg.matmul_unsigned", "{a}",
     .replacement = "linalg.matmul {cast = #linalg.type_fn<cast_unsigned> @more_entries({a})}"},
    TRANSPOSED("linalg.matmul", "_transpose_a", "m, n, k", "k, m", "k, n", "m, n"),
    TRANSPOSED("linalg.matmul", "_transpose_b", "m, n, k", "m, k", "n, k", "m, n"),
    TRANSPOSED("linalg.batch_matmul", "_transpose_a", "b, m, n, k", "b, k, m", "b, k, n",
               "b, m, n"),
    TRANSPOSED("linalg.batch_matmul", "_transpose_b", "b, m, n, k", "b, m, k", "b, n, k",
               "b, m, n"),
    {"linalg.map", "ins ( $inputs : $types ) outs ( %o : !t ) {a} ( $args )",
     .replacement = "linalg.map ins($inputs : $types) outs(%o : !t) {a} (@with_output_arg($args))"},
    {"linalg.map", "outs ( %o : !t ) {a} ( $args )",
     .replacement = "linalg.map outs(%o : !t) {a} (@with_output_arg($args))"},
    {"linalg.tiled_loop", "", .advice = "write 'scf.for' or 'scf.forall' over slices instead"},
    {0},
};

const RuleSet older_linalg = {rules, functions};
