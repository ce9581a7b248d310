#include "lower/schedule/keys.h"

enum { NANS_OF_ONE_SIGN = (1 << 23) - 1 };

Combiner keyed_combiner(const Nest *nest, Patch patch) {
  Combiner none = {COMBINE_ADD, NULL};
  if (nest->sums.count != 1 || !patch.width || nest->options->target.has_float_maximum ||
      nest->sums.at[0].next->type != float_type(nest->ctx, FLOAT_F32))
    return none;
  Combiner combiner = combiner_of(nest, nest->sums.at[0]);
  return combiner.kind == COMBINE_MAXIMUMF || combiner.kind == COMBINE_MINIMUMF ? combiner : none;
}

CombiningKind key_kind(Combiner combiner) {
  return combiner.kind == COMBINE_MAXIMUMF ? COMBINE_MAXSI : COMBINE_MINSI;
}

// Between a sign with a magnitude and two's complement, in either direction.
static Value *mirror_negatives(Builder *b, Value *bits) {
  Value *sign = binary(b, OP_ARITH_SHRSI, bits, number_of(bits->type, 31));
  return binary(b, OP_ARITH_XORI, bits, binary(b, OP_ARITH_SHRUI, sign, number_of(bits->type, 1)));
}

// There are NaNs at both ends of the order. This wraps those that would lose around to the others.
static Value *turn(Combiner combiner, const Type *type) {
  return number_of(type, combiner.kind == COMBINE_MAXIMUMF ? -NANS_OF_ONE_SIGN : NANS_OF_ONE_SIGN);
}

Value *to_key(Builder *b, Combiner combiner, Value *floats) {
  const Type *type = with_element(floats->type, integer_type(b->ctx, 32));
  return add(b, mirror_negatives(b, cast(b, OP_ARITH_BITCAST, floats, type)), turn(combiner, type));
}

Value *from_key(Builder *b, Combiner combiner, Value *keys) {
  Value *bits = mirror_negatives(b, sub(b, keys, turn(combiner, keys->type)));
  return cast(b, OP_ARITH_BITCAST, bits, with_element(keys->type, combiner.term->type));
}

Value *keyed_step(Builder *b, Combiner combiner, Scope *scope, Value *keys) {
  Value *term = in_lanes(b, evaluate(b, scope, combiner.term), scope->lanes.width);
  return binary(b, combining_op(key_kind(combiner), keys->type->element), keys,
                to_key(b, combiner, term));
}
