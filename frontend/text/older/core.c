// Older ops of std, memref, tensor, bufferization and scf.
#include "frontend/ir/layout.h"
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

static Ints static_values(Rewrite *r, const char *list) {
  Ints values = {0};
  FOR_EACH (item, hole_items(hole_named(r, list)))
    PUSH(r->ctx, values, at_kind(&item.start, TOKEN_VALUE) ? DYNAMIC : parse_integer(&item.start));
  return values;
}

// The type that today's subview must have, if `written` only differs in what it leaves dynamic.
static const Type *exact_view_type(Rewrite *r, const Type *source, const Type *written) {
  Ints offsets = static_values(r, "$offsets"), sizes = static_values(r, "$sizes");
  Ints steps = static_values(r, "$steps");
  Strides given, unused;
  uint64_t dropped;
  if (!is_memref(source) || !is_memref(written) || is_unranked(source) || is_unranked(written) ||
      !find_strides(source, &unused) || !find_strides(written, &given) ||
      offsets.count != rank_of(source) || sizes.count != offsets.count ||
      steps.count != offsets.count || !find_dropped_dims(sizes, written->shape, &dropped))
    return NULL;
  Strides exact = strides_of(subview_type(source, offsets, sizes, steps));
  exact.strides = without_dims(r->ctx, exact.strides, dropped);
  bool differs = exact.offset != given.offset, fits = sizes_compatible(exact.offset, given.offset);
  for (int i = 0; i < exact.strides.count; i++) {
    // Which unit dimensions were dropped is open, and so are the strides of the others.
    if (dropped && written->shape.at[i] == 1)
      continue;
    differs |= exact.strides.at[i] != given.strides.at[i];
    fits &= sizes_compatible(exact.strides.at[i], given.strides.at[i]);
  }
  return differs && fits && written->layout ? with_strides(written, exact) : NULL;
}

// Up to 17, a subview's type could know less, or more, than its operands tell.
static const char *exact_view(Rewrite *r, const Hole *source) {
  const Type *from = hole_type(hole_named(r, "!t"));
  const Type *exact = exact_view_type(r, from, hole_type(hole_named(r, "!r")));
  if (!exact)
    return NULL;
  r->last_type = type_text(exact);
  return define(r, "memref.subview %s[%s] [%s] [%s] : %s to %s", hole_text(source),
                hole_text(hole_named(r, "$offsets")), hole_text(hole_named(r, "$sizes")),
                hole_text(hole_named(r, "$steps")), type_text(from), r->last_type);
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
    {"output_shape", output_shape},
    {"exact_view", exact_view},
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
    {"memref.subview", "%m [ $offsets ] [ $sizes ] [ $steps ] {a} : !t to !r",
     .replacement = "memref.cast @exact_view(%m) {a} : @last_type() to !r"},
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
