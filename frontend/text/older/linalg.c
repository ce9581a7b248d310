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

// A parser after `key =` in the hole, or at the hole's end.
static Parser after_key(const Hole *hole, const char *key) {
  Parser p = hole->start;
  while (p.token.at != hole->end && !(consume(&p, key) && consume(&p, "=")))
    advance(&p);
  return p;
}

// `exp`, of `fun = #linalg.unary_fn<exp>`.
static const char *case_name(Rewrite *r, const char *key, const char *otherwise) {
  const Hole *dict = hole_named(r, "{a}");
  Parser p = after_key(dict, key);
  if (p.token.at == dict->end)
    return otherwise;
  if (at_alias(&p))
    p = at_alias_definition(&p);
  advance(&p);
  expect(&p, "<");
  return parse_word(&p);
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

// Up to 21 a packed tensor could have more tiles than its elements need.
typedef struct {
  Ints needed;  // the packed shape with no spare tiles
  Ints covered; // the plain shape that fills all the tiles
} Tiling;

static bool has_spare_tiles(Rewrite *r, const Type *plain, const Type *packed, Tiling *tiling) {
  const Hole *clauses = hole_named(r, "$clauses");
  Parser at_order = after_key(clauses, "outer_dims_perm"),
         at_dims = after_key(clauses, "inner_dims_pos");
  Ints order = at_token(&at_order, "[") ? parse_integer_list(&at_order) : (Ints){0};
  Ints dims = at_token(&at_dims, "[") ? parse_integer_list(&at_dims) : (Ints){0};
  int rank = rank_of(plain);
  if (!is_tensor(plain) || !is_tensor(packed) || rank_of(packed) != rank + dims.count ||
      !has_static_shape(plain) || !has_static_shape(packed))
    return false;
  *tiling = (Tiling){COPY(r->ctx, packed->shape), COPY(r->ctx, plain->shape)};
  for (int i = 0; i < dims.count; i++) {
    int64_t dim = dims.at[i], outer = order.count ? find_int(order, dim) : dim;
    int64_t tile = packed->shape.at[rank + i];
    if (dim < 0 || dim >= rank || outer < 0 || outer >= rank || !tile)
      return false;
    int64_t needed = plain->shape.at[dim] / tile + (plain->shape.at[dim] % tile != 0);
    if (needed < packed->shape.at[outer]) {
      tiling->needed.at[outer] = needed;
      tiling->covered.at[dim] = size_multiply(packed->shape.at[outer], tile);
    }
  }
  return !SAME_LIST(tiling->needed, packed->shape);
}

// `[0, 0] [sizes] [1, 1]`
static const char *corner(Context *ctx, Ints sizes) {
  Names zeros = {0}, numbers = {0}, ones = {0};
  FOR_EACH (size, sizes) {
    PUSH(ctx, zeros, "0");
    PUSH(ctx, numbers, format(ctx, "%lld", (long long)size));
    PUSH(ctx, ones, "1");
  }
  return format(ctx, "[%s] [%s] [%s]", joined(ctx, zeros), joined(ctx, numbers), joined(ctx, ones));
}

static const char *padded_source(Rewrite *r, const Hole *source) {
  const Type *plain = hole_type(hole_named(r, "!t"));
  Tiling tiling;
  if (!has_spare_tiles(r, plain, hole_type(hole_named(r, "!r")), &tiling))
    return NULL;
  const char *type = r->last_type = type_text(with_shape(plain, tiling.covered));
  const char *padding = define(r, "tensor.splat %s : %s", hole_text(hole_named(r, "%p")), type);
  return define(r, "tensor.insert_slice %s into %s%s : %s into %s", hole_text(source), padding,
                corner(r->ctx, plain->shape), type_text(plain), type);
}

static const char *trimmed_source(Rewrite *r, const Hole *source) {
  const Type *packed = hole_type(hole_named(r, "!t"));
  Tiling tiling;
  if (!has_spare_tiles(r, hole_type(hole_named(r, "!r")), packed, &tiling))
    return NULL;
  r->last_type = type_text(with_shape(packed, tiling.needed));
  return define(r, "tensor.extract_slice %s%s : %s to %s", hole_text(source),
                corner(r->ctx, tiling.needed), type_text(packed), r->last_type);
}

static const RuleFunction functions[] = {
    {"padded_source", padded_source},     {"trimmed_source", trimmed_source},
    {"cast_to_element", cast_to_element}, {"elementwise", elementwise},
    {"with_output_arg", with_output_arg}, {0},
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
    {"linalg.pack", "%s padding_value ( %p : !e ) $clauses into %d {a} : !t -> !r",
     .replacement = "linalg.pack @padded_source(%s) padding_value(%p : !e) $clauses into %d {a} "
                    ": @last_type() -> !r"},
    {"linalg.unpack", "%s $clauses into %d {a} : !t -> !r",
     .replacement = "linalg.unpack @trimmed_source(%s) $clauses into %d {a} : @last_type() -> !r"},
    {"linalg.tiled_loop", "", .advice = "write 'scf.for' or 'scf.forall' over slices instead"},
    {0},
};

const RuleSet older_linalg = {rules, functions};
