// Older ops of vector.
#include "frontend/text/older/rule.h"

#include <math.h>

static const char *as_index(Rewrite *r, const Hole *value) {
  const Type *type = hole_type(hole_named(r, "!n"));
  if (is_index(type))
    return hole_text(value);
  return define(r, "arith.index_castui %s : %s to index", hole_text(value), type_text(type));
}

// What is left of !t at this position.
static const char *part_type(Rewrite *r, const Hole *position) {
  Type part = *hole_type(hole_named(r, "!t"));
  int dropped = hole_items(position).count;
  if (!is_vector(&part) || dropped > rank_of(&part))
    return NULL;
  if (dropped == rank_of(&part))
    return type_text(part.element);
  part.shape = DROP(part.shape, dropped);
  part.scalable >>= dropped;
  return type_text(make_type(r->ctx, part));
}

static const Attr *extreme_integer(const Type *type, bool largest) {
  size_t size = attr_element_size(type);
  char *bytes = memset(arena_alloc(&type->ctx->scratch, size), largest ? 0xFF : 0, size);
  bytes[size - 1] = (char)(bytes[size - 1] ^ 1 << (type->width + 7) % 8);
  return scalar_attr(type, bytes);
}

static const Attr *neutral_element(const char *kind, const Type *type) {
  bool is_min = strstr(kind, "min");
  if (is_float(type) && (is_min || strstr(kind, "max")))
    return float_attr(type, is_min ? INFINITY : -INFINITY);
  if (is_float(type))
    return float_attr(type, strstr(kind, "mul") ? 1.0 : -0.0);
  if (strstr(kind, "si"))
    return extreme_integer(type, is_min);
  return integer_attr(type, strstr(kind, "mul") ? 1 : is_min || strstr(kind, "and") ? -1 : 0);
}

static const char *neutral(Rewrite *r, const Hole *result) {
  const Type *type = hole_type(result), *element = element_of(type);
  if (!is_integral(element) && !is_float(element))
    return NULL;
  const Attr *value = neutral_element(hole_text(hole_named(r, "#kind")), element);
  return define(r, "arith.constant %s",
                attr_text(is_shaped(type) ? splat_attr(type, value) : value));
}

static const char *mask_type(Context *ctx, Ints sizes, Ints dims) {
  Ints shape = {0};
  FOR_EACH (dim, dims)
    PUSH(ctx, shape, sizes.at[dim]);
  return type_text(vector_type(shape, bool_type(ctx)));
}

// An operand's mask, which has these of the loops, over all of them.
static const char *spread_mask(Rewrite *r, const char *mask, Ints dims, Ints sizes) {
  Ints all = {0}, order = {0};
  for (int dim = 0; dim < sizes.count; dim++) {
    PUSH(r->ctx, all, dim);
    if (find_int(dims, dim) < 0)
      PUSH(r->ctx, order, dim);
  }
  APPEND(r->ctx, order, dims);
  Names positions = {0};
  FOR_EACH (dim, all)
    PUSH(r->ctx, positions, format(r->ctx, "%d", find_int(order, dim)));
  const char *wide = mask_type(r->ctx, sizes, order);
  mask = define(r, "vector.broadcast %s : %s to %s", mask, mask_type(r->ctx, sizes, dims), wide);
  return define(r, "vector.transpose %s, [%s] : %s to %s", mask, joined(r->ctx, positions), wide,
                mask_type(r->ctx, sizes, all));
}

// Notes the sizes of the loops that the map gives the operand, and returns those loops.
static Ints operand_loops(const Attr *map, const Type *type, Ints sizes) {
  Ints dims = {0};
  if (map->dim_count != sizes.count || map->exprs.count != rank_of(type))
    return dims;
  FOR_EACH (expr, map->exprs) {
    if (expr->kind != AFFINE_DIM)
      return (Ints){0};
    sizes.at[expr->value] = type->shape.at[dims.count];
    PUSH(map->ctx, dims, expr->value);
  }
  return dims;
}

static const char *contraction_mask(Rewrite *r, const Hole *traits) {
  const Attr *maps = hole_attr(traits, "indexing_maps");
  if (!maps || maps->elements.count != 3)
    return NULL;
  Ints sizes = ZEROED(r->ctx, Ints, maps->elements.at[0]->dim_count);
  Ints lhs = operand_loops(maps->elements.at[0], hole_type(hole_named(r, "!t")), sizes);
  Ints rhs = operand_loops(maps->elements.at[1], hole_type(hole_named(r, "!u")), sizes);
  if (!lhs.count || !rhs.count || sizes.count > MAX_RANK)
    return NULL;
  const char *left = spread_mask(r, hole_text(hole_named(r, "%m")), lhs, sizes);
  const char *right = spread_mask(r, hole_text(hole_named(r, "%n")), rhs, sizes);
  const char *type = type_text(vector_type(sizes, bool_type(r->ctx)));
  text_format(&r->after, "%s -> %s", type, hole_text(hole_named(r, "!r")));
  return define(r, "arith.andi %s, %s : %s", left, right, type);
}

// Up to 15 a transfer's mask had its dimensions in the vector's order, and now in the memory's.
// Where both orders give one type, only the file's other spellings can tell.
static const char *mask_in_memory_order(Rewrite *r, const Hole *mask) {
  const Attr *map = hole_attr(hole_named(r, "{a}"), "permutation_map");
  const Type *vector = hole_type(hole_named(r, "!v"));
  if (!map || !hole_value(mask) || map->exprs.count != rank_of(vector))
    return NULL;
  Ints sizes = {0}, dims = {0}, order = {0};
  for (int i = 0; i < map->exprs.count; i++) {
    if (map->exprs.at[i]->kind == AFFINE_DIM) {
      PUSH(r->ctx, sizes, vector->shape.at[i]);
      PUSH(r->ctx, dims, map->exprs.at[i]->value);
    }
  }
  Names positions = {0};
  bool moves = false;
  for (int dim = 0; dim < map->dim_count; dim++) {
    if (find_int(dims, dim) >= 0) {
      moves |= find_int(dims, dim) != order.count;
      PUSH(r->ctx, order, find_int(dims, dim));
      PUSH(r->ctx, positions, format(r->ctx, "%d", find_int(dims, dim)));
    }
  }
  const Type *written = hole_value(mask)->type;
  const char *today = mask_type(r->ctx, sizes, order);
  // The mask that this makes must not be turned again.
  if (!moves || !SAME_LIST(written->shape, sizes) || r->p->splice ||
      (same_text(today, type_text(written)) && !r->p->file->is_before_16))
    return NULL;
  return define(r, "vector.transpose %s, [%s] : %s to %s", hole_text(mask),
                joined(r->ctx, positions), type_text(written), today);
}

static const RuleFunction functions[] = {
    {"mask_in_memory_order", mask_in_memory_order},
    {"as_index", as_index},
    {"part_type", part_type},
    {"neutral", neutral},
    {"contraction_mask", contraction_mask},
    {0},
};

static const Rule rules[] = {
    {"vector.extract", "%v [ $at ] {a} : !t ~from",
     .replacement = "vector.extract %v[@untyped($at)] {a} : !t"},
    {"vector.extract", "%v [ $at ] {a} : !t ~from",
     .replacement = "vector.extract %v[$at] {a} : @part_type($at) from !t"},
    {"vector.insert", "%x , %v [ $at ]", .replacement = "vector.insert %x, %v[@untyped($at)]"},
    {"vector.extractelement", "%v [ %i : !n ] {a} : !t",
     .replacement = "vector.extract %v[@as_index(%i)] {a} : @element(!t) from !t"},
    {"vector.extractelement", "%v [ ] {a} : !t",
     .replacement = "vector.extract %v[] {a} : @element(!t) from !t"},
    {"vector.insertelement", "%x , %v [ %i : !n ] {a} : !t",
     .replacement = "vector.insert %x, %v[@as_index(%i)] {a} : @element(!t) into !t"},
    {"vector.insertelement", "%x , %v [ ] {a} : !t",
     .replacement = "vector.insert %x, %v[] {a} : @element(!t) into !t"},
    {"vector.splat", "%x {a} : !t", .replacement = "vector.broadcast %x {a} : @element(!t) to !t"},
    {"vector.reduction", "\"kind", .replacement = "vector.reduction <\"kind>"},
    {"vector.multi_reduction", "#kind , %v {a} [ $dims ] : !t to !r",
     .replacement = "vector.multi_reduction #kind, %v, @neutral(!r) {a} [$dims] : !t to !r"},
    {"vector.flat_transpose", "%v {a} : !t -> !r",
     .replacement = "llvm.intr.matrix.transpose %v {a} : !t into !r"},
    {"vector.contract", "#traits %x , %y , %z , %m , %n {a} : !t , !u into !r",
     .replacement = "vector.mask @contraction_mask(#traits) "
                    "{ vector.contract #traits %x, %y, %z {a} : !t, !u into !r } :"},
    {"\"vector.splat\"", "", .replacement = "\"vector.broadcast\""},
    {"\"vector.extractelement\"", "( %v , %i ) {a} : ( !t , !n ) -> !r",
     .replacement = "vector.extractelement %v[%i : !n] {a} : !t"},
    {"\"vector.insertelement\"", "( %x , %v , %i ) {a} : ( !s , !t , !n ) -> !r",
     .replacement = "vector.insertelement %x, %v[%i : !n] {a} : !t"},
    {"vector.transfer_read", "%s [ $at ] , %p , %m {a} : !t , !v",
     .replacement = "vector.transfer_read %s[$at], %p, @mask_in_memory_order(%m) {a} : !t, !v"},
    {"vector.transfer_write", "%x , %s [ $at ] , %m {a} : !v , !t",
     .replacement = "vector.transfer_write %x, %s[$at], @mask_in_memory_order(%m) {a} : !v, !t"},
    {"vector.extract_map", "", .advice = "write 'vector.extract_strided_slice' instead"},
    {"vector.insert_map", "", .advice = "write 'vector.insert_strided_slice' instead"},
    {"vector.reshape", "", .advice = "write 'vector.shape_cast' instead"},
    {0},
};

const RuleSet older_vector = {rules, functions};
