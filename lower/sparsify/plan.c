#include "lower/sparsify/plan.h"

#include <math.h>

#include "frontend/dialect/linalg.h"
#include "lower/sparsify/storage.h"

static const Type *type_of(const Plan *plan, int operand) {
  return operand_type(plan->body.generic, operand);
}

bool is_walkable(const Type *sparse) {
  bool repeats = false;
  FOR_EACH (level, sparse_encoding(sparse)->levels) {
    if (level.properties & LEVEL_NONORDERED || (repeats && level.format != LEVEL_SINGLETON))
      return false;
    repeats = !is_unique(level);
  }
  return !repeats;
}

bool is_blocked(const Type *sparse) { return level_count(sparse) != rank_of(sparse); }

// The runtime, which checks each coordinate, is left those that may be too wide.
bool is_assemblable(const Type *sparse) {
  LevelFormat expected = LEVEL_DENSE;
  FOR_EACH (level, sparse_encoding(sparse)->levels) {
    expected = level.format == LEVEL_COMPRESSED ? LEVEL_COMPRESSED : expected;
    if (level.format != expected || level.properties)
      return false;
  }
  int width = coordinate_type(sparse)->width;
  FOR_EACH (size, sparse->shape)
    if (width < 64 && (size == DYNAMIC ? width < 32 : size > INT64_C(1) << width))
      return false;
  return expected == LEVEL_COMPRESSED && !is_blocked(sparse) &&
         !sparse_encoding(sparse)->slices.count;
}

bool is_split(const Plan *plan) { return plan->loop_count > plan->indices.count; }

int64_t coefficient_of(const AffineExpr *subscript, int loop) {
  LinearForm form;
  if (subscript->kind == AFFINE_DIM)
    return subscript->value == loop;
  return affine_linear_form(subscript, &form) ? form.coefficients[loop] : 0;
}

int known_levels(const Plan *plan, int operand, LoopSet open) {
  int known = 0;
  while (known < plan->subscripts[operand].count &&
         !(plan->subscripts[operand].at[known]->dims & ~open))
    known++;
  return known;
}

LoopSet loops_in(AffineExprs subscripts) {
  LoopSet loops = 0;
  FOR_EACH (subscript, subscripts)
    loops |= subscript->dims;
  return loops;
}

// With a stride, some entries fall between the loop's coordinates, which a merge cannot have.
static bool can_drive(const Plan *plan, int operand, LoopSet open, int loop) {
  int level = known_levels(plan, operand, open);
  if (level == plan->subscripts[operand].count || is_full(level_of(type_of(plan, operand), level)))
    return false;
  const AffineExpr *subscript = plan->subscripts[operand].at[level];
  int64_t stride = subscript->dims & ~open & ~dim_bit(loop) ? 0 : coefficient_of(subscript, loop);
  return stride == 1 ||
         (stride > 1 && plan->walked == dim_bit(operand) && !visits_everything(plan->body.lattice));
}

// A segment that would be walked again for each of another operand's is searched instead.
OperandSet driving_operands(const Plan *plan, LoopSet open, int loop) {
  OperandSet able = 0;
  LoopSet above[MOST_OPERANDS];
  FOR_EACH_MEMBER(operand, plan->walked & ~plan->converted) {
    able |= can_drive(plan, operand, open, loop) ? dim_bit(operand) : 0;
    above[operand] =
        loops_in(SLICE(plan->subscripts[operand], 0, known_levels(plan, operand, open)));
  }
  OperandSet driving = able;
  FOR_EACH_MEMBER(operand, able)
  FOR_EACH_MEMBER(other, able & implied_operands(plan->body.lattice, dim_bit(operand)))
  if (above[other] != above[operand] && !(above[operand] & ~above[other]))
    driving &= ~dim_bit(operand);
  return driving;
}

// ---- Subscripts

// Only if every sparse operand has the same blocks along the loop.
static int64_t common_block(const Plan *plan, int loop) {
  int64_t block = 0;
  FOR_EACH_MEMBER(operand, plan->walked) {
    const Attr *map = sparse_encoding(type_of(plan, operand))->dim_to_level;
    for (int level = 0; level < map->exprs.count; level++) {
      LevelSource source = level_source(map, level);
      const AffineExpr *subscript =
          indexing_maps(plan->body.generic).at[operand]->exprs.at[source.dim];
      if (!(subscript->dims & dim_bit(loop)) || source.part == PART_WITHIN_BLOCK)
        continue;
      if (subscript->kind != AFFINE_DIM || source.part == PART_WHOLE ||
          (block && block != source.block))
        return 0;
      block = source.block;
    }
  }
  return block;
}

static AffineExprs subscripts_of(const Plan *plan, int operand) {
  const Attr *map = indexing_maps(plan->body.generic).at[operand];
  const SparseEncoding *encoding = sparse_encoding(type_of(plan, operand));
  AffineExprs subscripts = {0}, none = {0};
  FOR_EACH (subscript, (encoding ? compose_maps(encoding->dim_to_level, map) : map)->exprs) {
    const AffineExpr *whole = subscript->lhs;
    bool is_part = (subscript->kind == AFFINE_FLOORDIV || subscript->kind == AFFINE_MOD) &&
                   whole->kind == AFFINE_DIM && subscript->rhs->kind == AFFINE_CONSTANT &&
                   plan->blocks[whole->value] == subscript->rhs->value;
    PUSH(plan->ctx, subscripts,
         !is_part                        ? affine_substitute(subscript, plan->indices, none)
         : subscript->kind == AFFINE_MOD ? affine_dim(plan->ctx, plan->inner[whole->value])
                                         : whole);
  }
  return subscripts;
}

static void find_subscripts(Plan *plan) {
  int count = plan->loop_count = loop_count(plan->body.generic);
  for (int loop = 0; loop < count; loop++) {
    const AffineExpr *index = affine_dim(plan->ctx, loop);
    if (plan->kind != OUTPUT_ASSEMBLED && plan->loop_count < MAX_RANK - 1)
      plan->blocks[loop] = common_block(plan, loop);
    if (plan->blocks[loop]) {
      plan->inner[loop] = plan->loop_count++;
      index = affine_add(affine_scale(index, plan->blocks[loop]),
                         affine_dim(plan->ctx, plan->inner[loop]));
    }
    PUSH(plan->ctx, plan->indices, index);
  }
  for (int operand = 0; operand <= plan->output; operand++)
    plan->subscripts[operand] = subscripts_of(plan, operand);
}

// ---- Costs, in steps of a loop

enum { LARGE = 10000, UNKNOWN = 100, ROW_LENGTH = 10, SEARCH = 4, CONVERSION = 20 };
enum { MOST_LOOPS_TO_SEARCH = 10, MOST_OPERANDS_TO_TRY = 4 };

typedef struct {
  Plan *plan;
  double sizes[MAX_RANK];
} Model;

static int last_sparse_level(const Type *sparse) {
  int level = level_count(sparse) - 1;
  while (level >= 0 && is_full(level_of(sparse, level)))
    level--;
  return level;
}

// The share of the steps of `loop` that an operand's entries leave, before any search.
static double density(const Plan *plan, int operand, LoopSet open, LoopSet loop, bool drives) {
  const Type *type = type_of(plan, operand);
  LoopSet own = loops_in(plan->subscripts[operand]);
  const double in_row = (double)ROW_LENGTH / LARGE, of_rows = 0.9;
  if (plan->converted & dim_bit(operand))
    return own & ~open & ~loop ? 1 : last_sparse_level(type) < 0 ? 1 : in_row;
  double share = 1;
  for (int level = known_levels(plan, operand, open) + drives - 1; level >= 0; level--)
    if (!is_full(level_of(type, level)))
      share *= level == last_sparse_level(type) ? in_row : of_rows;
  return share;
}

static double iterations(const Model *m, LoopSet open, LoopSet loop, OperandSet driving) {
  double share = 0, count = 1;
  FOR_EACH (point, m->plan->body.lattice) {
    double own = 1;
    FOR_EACH_MEMBER(operand, point)
    own *= density(m->plan, operand, open, loop, driving >> operand & 1);
    share += own;
  }
  FOR_EACH_MEMBER(each, open | loop)
  count *= m->sizes[each];
  return count * MIN(share, 1);
}

// All but the last level of an assembled output must be the outer loops.
static bool suits_output(const Plan *plan, LoopSet open, int loop) {
  AffineExprs levels = plan->subscripts[plan->output];
  int depth = __builtin_popcountll(open);
  if (plan->kind != OUTPUT_ASSEMBLED || depth + 1 >= levels.count)
    return true;
  return plan->converted & dim_bit(plan->output) ? loops_in(levels) >> loop & 1
                                                 : levels.at[depth]->value == loop;
}

static double step_cost(const Model *m, LoopSet open, int loop) {
  const Plan *plan = m->plan;
  if (!suits_output(plan, open, loop))
    return INFINITY;
  OperandSet driving = driving_operands(plan, open, loop);
  double each = 1;
  FOR_EACH_MEMBER(operand, plan->walked & ~plan->converted) {
    int level = known_levels(plan, operand, open) + (int)(driving >> operand & 1);
    for (; level < known_levels(plan, operand, open | dim_bit(loop)); level++)
      each += is_full(level_of(type_of(plan, operand), level)) ? 0 : SEARCH;
  }
  bool is_innermost = __builtin_popcountll(open) + 1 == plan->loop_count;
  for (int operand = 0; is_innermost && operand <= plan->output; operand++) { // strided accesses
    AffineExprs subscripts = plan->subscripts[operand];
    if (subscripts.count && loops_in(SLICE(subscripts, 0, subscripts.count - 1)) >> loop & 1)
      each += 0.25;
  }
  return each * iterations(m, open, dim_bit(loop), driving);
}

static double order_greedily(const Model *m, Ints *order) {
  double total = 0;
  for (LoopSet open = 0; order->count < m->plan->loop_count; open |= dim_bit(LAST(*order))) {
    int best = -1;
    for (int loop = 0; loop < m->plan->loop_count; loop++)
      if (!(open & dim_bit(loop)) &&
          (best < 0 || step_cost(m, open, loop) < step_cost(m, open, best)))
        best = loop;
    total += step_cost(m, open, best);
    PUSH(m->plan->ctx, *order, best);
  }
  return total;
}

// What the rest costs depends only on which loops are open, and not on their order.
static double best_order(const Model *m, Ints *order) {
  int count = m->plan->loop_count;
  if (count > MOST_LOOPS_TO_SEARCH)
    return order_greedily(m, order);
  double rest[1 << MOST_LOOPS_TO_SEARCH] = {0};
  int next[1 << MOST_LOOPS_TO_SEARCH] = {0};
  LoopSet all = dim_bit(count) - 1;
  for (LoopSet open = all; open-- > 0;) {
    rest[open] = NAN;
    FOR_EACH_MEMBER(loop, all & ~open) {
      double cost = step_cost(m, open, loop) + rest[open | dim_bit(loop)];
      if (!(cost >= rest[open] * (1 - 1e-9))) {
        rest[open] = cost;
        next[open] = loop;
      }
    }
  }
  for (LoopSet open = 0; open != all; open |= dim_bit(next[open]))
    PUSH(m->plan->ctx, *order, next[open]);
  return rest[0];
}

static double conversion_cost(const Model *m) {
  double cost = 0;
  FOR_EACH_MEMBER(operand, m->plan->converted) {
    double entries = (double)ROW_LENGTH / LARGE;
    FOR_EACH_MEMBER(loop, loops_in(m->plan->subscripts[operand]))
    entries *= m->sizes[loop];
    cost += CONVERSION * entries * (operand == m->plan->output ? 2 : 1);
  }
  return cost;
}

static Model model_of(Plan *plan) {
  Model m = {.plan = plan};
  Ints known = static_loop_sizes(plan->body.generic);
  for (int loop = 0; loop < known.count; loop++) {
    m.sizes[loop] =
        known.at[loop] == DYNAMIC ? UNKNOWN : (double)MAX(2, MIN(known.at[loop], LARGE));
    if (plan->blocks[loop])
      m.sizes[plan->inner[loop]] = (double)plan->blocks[loop];
  }
  FOR_EACH_MEMBER(operand, plan->walked)
  FOR_EACH (subscript,
            SLICE(plan->subscripts[operand], 0, last_sparse_level(type_of(plan, operand)) + 1))
    if (subscript->dims)
      m.sizes[__builtin_ctzll(subscript->dims)] = LARGE;
  return m;
}

static void choose_order(Plan *plan, Freedom freedom) {
  OperandSet candidates = plan->kind == OUTPUT_ASSEMBLED ? dim_bit(plan->output) : 0, best = 0;
  FOR_EACH_MEMBER(operand, plan->walked & ~dim_bit(plan->pattern))
  if (plan->subscripts[operand].count > 1 && last_sparse_level(type_of(plan, operand)) >= 0 &&
      is_projected_permutation(indexing_maps(plan->body.generic).at[operand]))
    candidates |= dim_bit(operand);
  Model m = model_of(plan);
  double least = best_order(&m, &plan->order);
  bool tries_all = __builtin_popcountll(candidates) <= MOST_OPERANDS_TO_TRY;
  for (OperandSet set = candidates; set && freedom == MAY_CONVERT;
       set = tries_all ? (set - 1) & candidates : 0) {
    Ints order = {0};
    plan->converted = set;
    double cost = best_order(&m, &order) + conversion_cost(&m);
    if (cost < least) {
      least = cost;
      best = set;
      plan->order = order;
    }
  }
  plan->converted = best;
}

// The operand that has an entry just where the output gets one, or -1.
static int find_pattern(const Plan *plan) {
  Lattice lattice = plan->body.lattice;
  if (plan->body.start == START_ENTRIES)
    return plan->output;
  if (lattice.count != 1 || lattice.at[0] != plan->walked ||
      __builtin_popcountll(plan->walked) != 1 || plan->body.may_yield_nothing)
    return -1;
  int operand = __builtin_ctzll(plan->walked);
  Attrs maps = indexing_maps(plan->body.generic);
  const Type *type = type_of(plan, operand);
  return type->encoding == type_of(plan, plan->output)->encoding &&
                 !sparse_encoding(type)->slices.count && maps.at[operand] == LAST(maps)
             ? operand
             : -1;
}

Plan plan_kernel(const Op *generic, Start start, Freedom freedom) {
  Plan plan = {generic->ctx, analyze_body(generic, start), input_count(generic),
               .pattern = MOST_OPERANDS};
  FOR_EACH (arg, op_body(generic, 0)->args)
    if (arg->index == plan.output ? start == START_ENTRIES
                                  : arg->uses && is_sparse(type_of(&plan, arg->index)))
      plan.walked |= dim_bit(arg->index);
  if (is_sparse(type_of(&plan, plan.output))) {
    plan.kind = find_pattern(&plan) < 0 ? OUTPUT_ASSEMBLED : OUTPUT_PATTERN;
    plan.pattern = plan.kind == OUTPUT_PATTERN ? find_pattern(&plan) : MOST_OPERANDS;
  }
  find_subscripts(&plan);
  choose_order(&plan, freedom);
  return plan;
}
