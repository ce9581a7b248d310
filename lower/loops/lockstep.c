// An index that varies by lane is kept as its value in lane 0, since it only leads to addresses.
// Any other value that varies by lane is a vector.
#include "lower/loops/lockstep.h"

#include "lower/emit/memory.h"
#include "lower/loops/dependence.h"

static bool any_in(Values values, const Map *set) {
  FOR_EACH (value, values)
    if (map_get(set, value))
      return true;
  return false;
}

bool can_run_in_lockstep(const Op *scope, const Value *index) {
  Map varying = values_varying_with(scope, index);
  WALK (op, scope) {
    if (op->regions.count &&
        (op->code != OP_SCF_FOR || any_in(SLICE(op->operands, 0, 3), &varying)))
      return false;
    if (accessed_memref(op) && op->code != OP_MEMREF_LOAD && op->code != OP_MEMREF_STORE)
      return false;
    FOR_EACH (result, op->results)
      if (is_vector(result->type))
        return false;
  }
  return true;
}

static bool is_lane_type(const Type *type) {
  return is_bool(type) ||
         (is_signless(type) && type->width == 8 * storage_size(type) && type->width <= 64) ||
         type == float_type(type->ctx, FLOAT_F32) || type == float_type(type->ctx, FLOAT_F64);
}

// Vector versions of the other math ops may round differently. Idle lanes must not trap.
static bool has_exact_vector_form(const Op *op) {
  return has_trait(op, ELEMENTWISE) && !has_trait(op, MAY_TRAP) &&
         (dialect_of(op->code) == dialect_of(OP_ARITH_ADDF) || op->code == OP_MATH_SQRT ||
          op->code == OP_MATH_ABSF || op->code == OP_MATH_FMA);
}

static bool is_address_arithmetic(const Op *op) {
  OpCode code = meaning_of(op);
  return (code == OP_ARITH_ADDI || code == OP_ARITH_SUBI) && is_index(result_type(op));
}

// The values of an op that would become vectors.
static Values lane_values(const Op *op) {
  if (op->code == OP_MEMREF_STORE)
    return SLICE(op->operands, 0, 1);
  Values values = op->results;
  if (has_trait(op, ELEMENTWISE))
    APPEND(op->ctx, values, op->operands);
  return values;
}

int64_t lane_size(const Op *scope, const Value *index, const Map *packed) {
  Map varying = values_varying_with(scope, index);
  int64_t widest = 0;
  WALK (op, scope) {
    if (!any_in(op->operands, &varying) && !any_in(op->results, &varying))
      continue;
    if (is_address_arithmetic(op) || op->code == OP_SCF_YIELD)
      continue;
    bool fits = accessed_memref(op)
                    ? (map_get(packed, op) || motion_of(op, index, &varying) == STEPS_BY_ONE) &&
                          !is_bool(accessed_memref(op)->type->element)
                    : op->code == OP_SCF_FOR || has_exact_vector_form(op);
    FOR_EACH (value, lane_values(op)) {
      fits &= is_lane_type(value->type);
      widest = fits ? MAX(widest, storage_size(value->type)) : 0;
    }
    if (!fits)
      return 0;
  }
  return widest;
}

typedef struct {
  Builder *b;
  LaneShape lanes;
  Map varying;      // by lane
  LIST(Map) copies; // from the body's values to each copy's
} Lockstep;

static const Type *widened_type(const Lockstep *l, const Type *type) {
  return l->lanes.count ? vector_type(INTS(l->lanes.count), type) : type;
}

static Values widened(Lockstep *l, Values values) {
  Values wide = {0};
  FOR_EACH (value, values)
    PUSH(l->b->ctx, wide,
         l->lanes.count && !is_vector(value->type)
             ? broadcast(l->b, value, widened_type(l, value->type))
             : value);
  return wide;
}

// What all the copies have for these values, copy after copy.
static Values gathered(Lockstep *l, Values values) {
  Values all = {0};
  for (int i = 0; i < l->copies.count; i++)
    APPEND(l->b->ctx, all, widened(l, mapped_values(&l->copies.at[i], values)));
  return all;
}

static void scatter(Lockstep *l, Values values, Values all) {
  for (int i = 0; i < l->copies.count; i++, all = DROP(all, values.count))
    map_values(&l->copies.at[i], values, all);
}

static void emit_block(Lockstep *l, const Block *block);

static void emit_loop(Lockstep *l, const Op *op) {
  const Block *body = op_body(op, 0);
  Values bounds = mapped_values(l->copies.at, SLICE(op->operands, 0, 3));
  Values inits = gathered(l, op_group(op, "inits"));
  Loop loop = for_begin(l->b, bounds.at[0], bounds.at[1], bounds.at[2], inits);
  op_set_attr(loop.op, "unsignedCmp", op_attr(op, "unsignedCmp"));
  for (int i = 0; i < l->copies.count; i++)
    map_put(&l->copies.at[i], loop_index(op), loop.index);
  scatter(l, DROP(body->args, 1), loop.carried);
  emit_block(l, body);
  scatter(l, op->results, for_end(l->b, &loop, gathered(l, body->last->operands)));
}

static void emit_on_lanes(Lockstep *l, const Op *op, Map *copy) {
  Builder *b = l->b;
  Values operands = mapped_values(copy, op->operands);
  if (op->code == OP_MEMREF_STORE) {
    store_vector(b, widened(l, SLICE(operands, 0, 1)).at[0], operands.at[1], DROP(operands, 2),
                 l->lanes.mask);
  } else if (op->code == OP_MEMREF_LOAD) {
    const Type *type = widened_type(l, result_type(op));
    map_put(copy, op_result(op),
            load_vector(b, type, operands.at[0], DROP(operands, 1), l->lanes.mask));
  } else {
    Types types = {0};
    FOR_EACH (result, op->results)
      PUSH(b->ctx, types, widened_type(l, result->type));
    operands = widened(l, operands);
    map_values(copy, op->results,
               BUILD(b, op->code, operands, .types = types, .attrs = op->attrs)->results);
  }
}

// Copies that have the same operands for an op share it.
static const Map *find_twin(const Lockstep *l, const Op *op, int copy) {
  Values own = mapped_values(&l->copies.at[copy], op->operands);
  for (int i = 0; i < copy; i++) {
    Values other = mapped_values(&l->copies.at[i], op->operands);
    if (SAME_LIST(own, other))
      return &l->copies.at[i];
  }
  return NULL;
}

static void emit_block(Lockstep *l, const Block *block) {
  for (const Op *op = block->first; op != block->last; op = op->next) {
    l->b->loc = op->loc;
    if (op->code == OP_SCF_FOR) {
      emit_loop(l, op);
      continue;
    }
    for (int i = 0; i < l->copies.count; i++) {
      const Map *twin = find_twin(l, op, i);
      if (twin)
        map_values(&l->copies.at[i], op->results, mapped_values(twin, op->results));
      else if (any_in(op->operands, &l->varying) && !is_address_arithmetic(op))
        emit_on_lanes(l, op, &l->copies.at[i]);
      else
        clone_op(l->b, op, &l->copies.at[i]);
    }
  }
}

void emit_in_lockstep(Builder *b, const Block *body, Groups arguments, LaneShape lanes) {
  Builder own = *b;
  Lockstep l = {&own, lanes,
                .varying = lanes.count ? values_varying_with(block_owner(body), lanes.index)
                                       : scratch_map(b->ctx)};
  FOR_EACH (args, arguments) {
    PUSH(b->ctx, l.copies, scratch_map(b->ctx));
    map_values(&LAST(l.copies), body->args, args);
  }
  emit_block(&l, body);
}
