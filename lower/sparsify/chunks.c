// A sum over a segment's entries, with a lane for each of several at a time. That takes fewer
// branches, and the additions do not wait for each other. The last chunk runs on into the next
// segment, whose entries are as safe to read, and a mask leaves those out.
#include "lower/emit/vector.h"
#include "lower/sparsify/nest.h"

enum { CHUNK = 4, LEAST_MEAN_LENGTH = 12, BYTES_AHEAD = 2048 };

// Whether all that the body does with the output is to add one term to it.
static bool adds_one_term(const Body *body) {
  const Block *block = op_body(body->generic, 0);
  Ints sums = INTS(OP_ARITH_ADDF, OP_ARITH_SUBF, OP_ARITH_ADDI, OP_ARITH_SUBI);
  return body->carried && has_one_use(LAST(block->args)) &&
         body->carried->user == block->last->operands.at[0]->op &&
         find_int(sums, body->carried->user->code) >= 0;
}

static bool suits_chunks(const Nest *n, const Cursor *at, int driver, Segment segment) {
  const Plan *plan = &n->plan;
  const Type *type = segment.storage.type;
  return n->may_reorder && at->depth + 1 == plan->order.count && at->sum && !at->lanes &&
         plan->kind == OUTPUT_DENSE && plan->walked == dim_bit(driver) && !is_split(plan) &&
         segment.level + 1 == level_count(type) && !has_gaps(type) &&
         level_of(type, segment.level).format == LEVEL_COMPRESSED &&
         LAST(plan->subscripts[driver])->kind == AFFINE_DIM && is_vectorizable(&plan->body) &&
         adds_one_term(&plan->body) && n->dest->type->element->width >= 32;
}

// Short segments would leave most lanes idle.
Value *takes_chunks(Builder *b, const Nest *n, const Cursor *at, int driver, Segment segment) {
  if (!suits_chunks(n, at, driver, segment))
    return truth(b, false);
  int positions = level_buffers(segment.storage.type, segment.level).positions;
  Value *segments = dim_of(b, buffers_of(segment.storage).at[positions], 0);
  Value *entries = dim_of(b, values_of(segment.storage), 0);
  Value *are_long = compare(b, CMP_SGE, entries, mul(b, segments, idx(b, LEAST_MEAN_LENGTH)));
  Value *limit = min_index(b, sub(b, entries, idx(b, CHUNK)), idx(b, INT32_MAX));
  limit = mul(b, limit, convert(b, are_long, limit->type, AS_UNSIGNED));
  return compare(b, CMP_SLT, segment.span.end, limit);
}

// Lane by lane, which is faster than the gather instructions of most processors.
static Value *gather(Builder *b, const Nest *n, Cursor at, int operand, Segment segment,
                     Value *position) {
  Values lanes = {0};
  for (int lane = 0; lane < CHUNK; lane++) {
    at.indices.at[LAST(n->plan.order)] = coordinate_at(b, segment, add(b, position, idx(b, lane)));
    PUSH(b->ctx, lanes, read_input(b, n, &at, operand).value);
  }
  return BUILD_VALUE(b, OP_VECTOR_FROM_ELEMENTS, lanes,
                     .types = TYPES(vector_type(INTS(CHUNK), lanes.at[0]->type)));
}

static Value *add_chunk(Builder *b, const Nest *n, const Cursor *at, Segment segment,
                        Value *position, Value *sums) {
  const Plan *plan = &n->plan;
  Term args[MOST_OPERANDS];
  for (int operand = 0; operand < plan->output; operand++) {
    Value *values = values_of(segment.storage);
    args[operand].is_present = truth(b, true);
    if (plan->walked & dim_bit(operand))
      args[operand].value = load_vector(b, vector_type(INTS(CHUNK), values->type->element), values,
                                        VALUES(position), NULL);
    else if (op_body(plan->body.generic, 0)->args.at[operand]->uses &&
             loops_in(plan->subscripts[operand]) & dim_bit(LAST(plan->order)))
      args[operand].value = gather(b, n, *at, operand, segment, position);
    else
      args[operand] = read_input(b, n, at, operand);
  }
  args[plan->output] = (Term){sums, truth(b, true)};
  return emit_sparse_body(b, &plan->body, args, NO_VALUES).value;
}

// How many entries there are from each lane of the first chunk on.
static Value *lengths_from_lanes(Builder *b, Segment segment, const Type *integer) {
  const Type *type = vector_type(INTS(CHUNK), integer);
  Value *lanes =
      BUILD_VALUE(b, OP_VECTOR_STEP, .types = TYPES(with_element(type, index_type(b->ctx))));
  Value *length = convert(b, sub(b, segment.span.end, segment.span.begin), integer, AS_UNSIGNED);
  Value *lengths = broadcast(b, length, type);
  return sub(b, lengths, convert(b, lanes, integer, AS_UNSIGNED));
}

void sum_in_chunks(Builder *b, const Nest *n, const Cursor *at, Segment segment) {
  const Type *type = vector_type(INTS(CHUNK), n->dest->type->element);
  Value *rests = lengths_from_lanes(b, segment, integer_type(b->ctx, type->element->width));
  Loop loop = for_begin(b, segment.span.begin, segment.span.end, idx(b, CHUNK),
                        VALUES(combining_identity(b, COMBINE_ADD, type), rests));
  keep_rolled(loop.op);
  FOR_EACH (buffer, DROP(buffers_of(segment.storage), buffers_of(segment.storage).count - 2)) {
    Value *ahead = idx(b, BYTES_AHEAD / storage_size(buffer->type->element));
    prefetch_element(b, buffer, VALUES(add(b, loop.index, ahead)));
  }
  Value *before = loop.carried.at[0], *after = add_chunk(b, n, at, segment, loop.index, before);
  Value *mask = compare(b, CMP_SGT, loop.carried.at[1], zero_of(rests->type));
  rests = sub(b, loop.carried.at[1], number_of(rests->type, CHUNK));
  Value *sums = for_end(b, &loop, VALUES(choose(b, mask, after, before), rests)).at[0];
  Value *sum = reduce_vector(b, COMBINE_ADD, sums, NULL, FAST_REASSOC);
  set(b, at->sum, add(b, get(b, at->sum), sum));
}
