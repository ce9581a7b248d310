// Older ops of std, memref, tensor, bufferization and scf, and functions that any rule may use.
#include "frontend/text/older/rule.h"

const char *renamed_op(const char *name) {
  static const struct {
    const char *old, *today;
  } renames[] = {
      {"arith.maxf", "arith.maximumf"},
      {"arith.minf", "arith.minimumf"},
      {"assert", "cf.assert"},
      {"br", "cf.br"},
      {"bufferization.to_memref", "bufferization.to_buffer"},
      {"builtin.func", "func.func"},
      {"cond_br", "cf.cond_br"},
      {"llvm.intr.experimental.stepvector", "llvm.intr.stepvector"},
      {"llvm.intr.flt.rounds", "llvm.intr.get.rounding"},
      {"llvm.mlir.null", "llvm.mlir.zero"},
      {"math.abs", "math.absf"},
      {"scf.foreach_thread", "scf.forall"},
      {"scf.foreach_thread.parallel_insert_slice", "tensor.parallel_insert_slice"},
      {"scf.foreach_thread.perform_concurrently", "scf.forall.in_parallel"},
      {"select", "arith.select"},
      {"sparse_tensor.indices_buffer", "sparse_tensor.coordinates_buffer"},
      {"sparse_tensor.release", "bufferization.dealloc_tensor"},
      {"switch", "cf.switch"},
      {"tensor.pack", "linalg.pack"},
      {"tensor.unpack", "linalg.unpack"},
      {"vector.matrix_multiply", "llvm.intr.matrix.multiply"},
  };
  if (starts_with(name, "std."))
    name += strlen("std.");
  for (int i = 0; i < COUNT_OF(renames); i++)
    if (same_text(renames[i].old, name))
      return renames[i].today;
  return name;
}

bool ends_with_15(const char *name) {
  return starts_with(name, "std.") ||
         find_name(NAMES("func", "builtin.func", "linalg.init_tensor", "math.abs"), name) >= 0;
}

static const char *element(Rewrite *r, const Hole *type) {
  (void)r;
  return type_text(element_of(hole_type(type)));
}

static const char *dialect_of_type(Rewrite *r, const Hole *type) {
  (void)r;
  return is_vector(hole_type(type)) ? "vector" : "tensor";
}

static const char *type_of(Rewrite *r, const Hole *value) {
  if (!hole_value(value))
    PARSE_ERROR(r->p, "in this older form, %s must be defined before the op", hole_text(value));
  return type_text(hole_value(value)->type);
}

static const char *tensor_of(Rewrite *r, const Hole *memref) {
  const Type *type = hole_type(memref);
  if (!is_memref(type))
    return NULL;
  return type_text(make_type(r->ctx, (Type){.kind = TYPE_TENSOR,
                                            .flags = type->flags,
                                            .shape = type->shape,
                                            .element = type->element}));
}

static const char *literal(Rewrite *r, const Hole *value) {
  if (hole_constant(value) == DYNAMIC)
    PARSE_ERROR(r->p, "%s must be a constant, since today's op has it as an attribute",
                hole_text(value));
  return format(r->ctx, "%lld", (long long)hole_constant(value));
}

// `1 : i64, 2 : i64` without the types, if it has any.
static const char *untyped(Rewrite *r, const Hole *list) {
  Parser ahead = list->start;
  while (ahead.token.at != list->end && !at_token(&ahead, ":"))
    advance(&ahead);
  if (ahead.token.at == list->end)
    return NULL;
  Names numbers = {0};
  FOR_EACH (item, hole_items(list))
    PUSH(r->ctx, numbers,
         format(r->ctx, "%.*s", (int)strcspn(hole_text(&item), ":"), hole_text(&item)));
  return joined(r->ctx, numbers);
}

// A dictionary's entries, to follow another entry.
static const char *more_entries(Rewrite *r, const Hole *dict) {
  const char *text = hole_text(dict);
  int length = (int)strlen(text) - 2;
  return length > 1 ? format(r->ctx, ", %.*s", length, text + 1) : "";
}

// Of a list with every size of !t, those that the type leaves dynamic.
static const char *dynamic_sizes(Rewrite *r, const Hole *list) {
  const Type *type = hole_type(hole_named(r, "!t"));
  Holes sizes = hole_items(list);
  if (sizes.count != rank_of(type))
    PARSE_ERROR(r->p, "expected %d size%s for %s", rank_of(type), plural(rank_of(type)),
                type_text(type));
  Names dynamic = {0};
  for (int i = 0; i < sizes.count; i++) {
    int64_t size = type->shape.at[i];
    Parser at_size = sizes.at[i].start;
    if (size == DYNAMIC)
      PUSH(r->ctx, dynamic, hole_text(&sizes.at[i]));
    else if (!at_kind(&at_size, TOKEN_VALUE) && parse_integer(&at_size) != size)
      PARSE_ERROR(r->p, "these sizes are not those of %s", type_text(type));
  }
  return joined(r->ctx, dynamic);
}

// The one dynamic size of a group is what the static ones leave of the source's.
static const char *expanded_size(Rewrite *r, Ints group, int source_dim, const Type *result) {
  int64_t others = 1;
  int dynamic = 0;
  FOR_EACH (dim, group) {
    dynamic += result->shape.at[dim] == DYNAMIC;
    others = size_multiply(others, result->shape.at[dim] == DYNAMIC ? 1 : result->shape.at[dim]);
  }
  if (dynamic > 1)
    PARSE_ERROR(r->p, "expected 'output_shape', since a group has more than one dynamic size");
  const char *dim = define(r, "arith.constant %d : index", source_dim);
  const char *size = define(r, "%s.dim %s, %s : %s", is_tensor(result) ? "tensor" : "memref",
                            hole_text(hole_named(r, "%s")), dim, hole_text(hole_named(r, "!t")));
  const char *divisor = define(r, "arith.constant %lld : index", (long long)MAX(others, 1));
  return define(r, "arith.divui %s, %s : index", size, divisor);
}

static const char *output_shape(Rewrite *r, const Hole *type) {
  const Type *result = hole_type(type);
  Names sizes = {0};
  FOR_EACH (size, result->shape)
    PUSH(r->ctx, sizes, format(r->ctx, "%lld", (long long)size));
  Holes groups = hole_items(hole_named(r, "$groups"));
  for (int i = 0; i < groups.count; i++) {
    Ints group = parse_integer_list(&groups.at[i].start);
    FOR_EACH (dim, group)
      if (dim < 0 || dim >= sizes.count)
        return NULL;
    FOR_EACH (dim, group)
      if (result->shape.at[dim] == DYNAMIC)
        sizes.at[dim] = expanded_size(r, group, i, result);
  }
  return joined(r->ctx, sizes);
}

// In release 15 the inserts name the initial tensors themselves; upgrade_structure redirects them.
static const char *shared_outs(Rewrite *r, const Hole *unused) {
  (void)unused;
  Parser p = *r->p;
  if (!at_token(&p, "scf.foreach_thread"))
    return NULL;
  while (!at_token(&p, "{") && !at_kind(&p, TOKEN_END))
    skip_term(&p);
  for (expect(&p, "{"); !consume(&p, "scf.foreach_thread.perform_concurrently"); skip_term(&p))
    if (at_token(&p, "}") || at_kind(&p, TOKEN_END))
      return NULL;
  Names outs = {0};
  for (expect(&p, "{"); !at_token(&p, "}") && !at_kind(&p, TOKEN_END); skip_term(&p)) {
    if (!consume(&p, "into") || !at_kind(&p, TOKEN_VALUE))
      continue;
    Hole dest = {.start = p};
    parse_operand(&p);
    dest.end = p.token.at;
    const char *name = fresh_value(r);
    PUSH(r->ctx, outs, format(r->ctx, "%s = %s", name, hole_text(&dest)));
  }
  map_add(&p.file->notes, here(r->p).at);
  return joined(r->ctx, outs);
}

static const RuleFunction functions[] = {
    {"element", element},
    {"dialect_of_type", dialect_of_type},
    {"type_of", type_of},
    {"tensor_of", tensor_of},
    {"literal", literal},
    {"untyped", untyped},
    {"more_entries", more_entries},
    {"dynamic_sizes", dynamic_sizes},
    {"output_shape", output_shape},
    {"shared_outs", shared_outs},
    {0},
};

#define EXPAND_SHAPE(name)                                                                         \
  {name, "%s [ $groups ] {a} : !t into !r",                                                        \
   .replacement = name " %s [$groups] output_shape [@output_shape(!r)] {a} : !t into !r"}

static const Rule rules[] = {
    {"constant", "unit", .advice = "nothing can use its result, so delete it"},
    {"splat", "%x {a} : !t", .replacement = "@dialect_of_type(!t).splat %x {a} : !t"},
    EXPAND_SHAPE("memref.expand_shape"),
    EXPAND_SHAPE("tensor.expand_shape"),
    {"memref.tensor_store", "%x , %m {a} : !t",
     .replacement = "bufferization.materialize_in_destination %x in writable %m {a} "
                    ": (@tensor_of(!t), !t) -> ()"},
    {"bufferization.to_buffer", "$front : !t ~to",
     .replacement = "bufferization.to_buffer $front : @tensor_of(!t) to !t"},
    {"bufferization.to_tensor", "$front : !t ~to",
     .replacement = "bufferization.to_tensor $front : !t to @tensor_of(!t)"},
    {"bufferization.copy_tensor", "%x , %y {a} : !t",
     .replacement = "bufferization.materialize_in_destination %x in %y {a} : (!t, !t) -> !t"},
    {"scf.forall", "( $ids ) in ( $counts ) ->",
     .replacement = "scf.forall ($ids) in ($counts) shared_outs(@shared_outs()) ->"},
    {"scf.reduce", "( %x ) {a} : !t", .replacement = "scf.reduce(%x : !t)"},
    {0},
};

const RuleSet older_core = {rules, functions};
