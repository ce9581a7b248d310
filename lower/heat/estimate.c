// Sorts the ops of each function into hot and cold.
#include "frontend/dialect/linalg.h"
#include "lower/heat/bounds.h"
#include "lower/heat/heat.h"

enum {
  HOT_WORK = 1 << 20,
  // A function that is entered this often is optimized whole, so that it can be inlined.
  HOT_CALLS = 1 << 12,
};

static char hot, cold;

bool is_cold(const Op *op, const LowerOptions *options) {
  return options->heat && map_get(options->heat, op->loc.at) == &cold;
}

// An op with no region of its own may still copy, fill or convert a whole buffer.
static int64_t own_work(Bounds *bounds, const Op *op) {
  enum { ELEMENTS_PER_STEP = 4 };
  bool moves_data = op->code == OP_MEMREF_COPY ||
                    dialect_of(op->code) == dialect_of(OP_SPARSE_NEW) ||
                    (op->results.count && is_tensor(result_type(op)) &&
                     op->code != OP_TENSOR_INSERT && !has_trait(op, VIEW | FORWARDS | CONSTANT));
  int64_t work = 1;
  FOR_EACH (values, GROUPS(op->operands, op->results))
    FOR_EACH (value, values)
      if (is_vector(value->type) || (moves_data && is_shaped(value->type) &&
                                     op->code != OP_SPARSE_PRINT && op->code != OP_SPARSE_NEW))
        work = size_add(work, element_bound(bounds, value));
  return work == DYNAMIC ? DYNAMIC : work / ELEMENTS_PER_STEP + 1;
}

static int64_t total_work(Bounds *bounds, const Op *root) {
  int64_t work = size_multiply(block_runs(bounds, root->block), own_work(bounds, root));
  WALK (op, root)
    work = size_add(work, size_multiply(block_runs(bounds, op->block), own_work(bounds, op)));
  return work;
}

// Inlining gives several ops one place, which is hot if any of them is.
static void mark(Map *heat, const Op *op, bool is_hot) {
  if (op->loc.at && (is_hot || !map_get(heat, op->loc.at)))
    map_put(heat, op->loc.at, is_hot ? &hot : &cold);
}

static void estimate_function(Bounds *bounds, Map *heat, const Op *function) {
  bool all_hot = (uint64_t)block_runs(bounds, op_body(function, 0)) >= HOT_CALLS;
  mark(heat, function, all_hot);
  FOR_EACH (block, function->regions.at[0]->blocks) {
    bool block_is_hot = all_hot || (uint64_t)block_runs(bounds, block) >= HOT_WORK / 8;
    FOR_EACH_OP (op, block) {
      bool is_hot = block_is_hot || (uint64_t)total_work(bounds, op) >= HOT_WORK;
      mark(heat, op, is_hot);
      WALK (inner, op)
        mark(heat, inner, is_hot);
    }
  }
}

void estimate_work(Op *module, const LowerOptions *options) {
  if (!options->heat)
    return;
  Bounds bounds = bounds_for(module, options->entry);
  FOR_EACH_OP (op, op_body(module, 0))
    if (has_trait(op, FUNCTION) && op_body(op, 0))
      estimate_function(&bounds, options->heat, op);
}
