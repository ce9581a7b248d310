// Inlining pays for a small function that calls nothing, for a layer whose weights can then be
// packed, and for a function on tensors with one caller, whose shapes and buffers the later stages
// then see whole. None of them can recurse.
#include "frontend/ir/builder.h"
#include "lower/passes.h"
#include "lower/simplify/symbols.h"

enum { SMALL_FUNCTION = 32, LARGEST_LAYER = 1024, LEAST_WEIGHTS = 4096, ROUNDS = 4 };

typedef struct {
  int references, size;
  bool has_calls, has_regions, has_stack_buffers;
} Summary;

static Summary *summary_of(Map *summaries, const Op *function) {
  Summary *summary = map_get(summaries, function);
  if (!summary) {
    summary = NEW(summaries->arena, Summary);
    map_put(summaries, function, summary);
  }
  return summary;
}

static Map summarize(const Op *module) {
  Map summaries = scratch_map(module->ctx);
  WALK (op, module) {
    FOR_EACH (symbol, referenced_symbols(op))
      summary_of(&summaries, symbol)->references++;
    const Op *function = enclosing(op, FUNCTION);
    if (!function)
      continue;
    Summary *summary = summary_of(&summaries, function);
    summary->size++;
    summary->has_calls |= op->code == OP_FUNC_CALL;
    summary->has_regions |= op->regions.count > 0;
    summary->has_stack_buffers |= op->code == OP_MEMREF_ALLOCA || op->code == OP_LLVM_ALLOCA;
  }
  return summaries;
}

// Weights of its own take more text than the copy of a layer has ops.
static bool passes_own_weights(const Op *call) {
  FOR_EACH (value, call->operands) {
    const Attr *contents = is_tensor(value->type) ? constant_of(value) : NULL;
    if (contents && contents->bytes.size >= LEAST_WEIGHTS && has_one_use(value))
      return true;
  }
  return false;
}

// `loc`, as reached through `call`.
static Loc inlined_loc(Context *ctx, Loc loc, const InlinedCall *call, Map *extended) {
  if (!loc.inlined)
    return (Loc){loc.at, call};
  InlinedCall *longer = map_get(extended, loc.inlined);
  if (!longer) {
    longer = NEW(&ctx->arena, InlinedCall);
    *longer =
        (InlinedCall){loc.inlined->callee, inlined_loc(ctx, loc.inlined->call, call, extended)};
    map_put(extended, loc.inlined, longer);
  }
  return (Loc){loc.at, longer};
}

// Back traces still show the call, for the ops that now stand between `previous` and it.
static void mark_inlined(const Op *previous, const Op *call, const Op *callee) {
  Context *ctx = call->ctx;
  InlinedCall *inlined = NEW(&ctx->arena, InlinedCall);
  *inlined = (InlinedCall){symbol_name(callee), call->loc};
  Map extended = scratch_map(ctx);
  for (Op *op = call->prev; op != previous; op = op->prev) {
    op->loc = inlined_loc(ctx, op->loc, inlined, &extended);
    WALK (inner, op)
      inner->loc = inlined_loc(ctx, inner->loc, inlined, &extended);
  }
}

static bool inline_call(Op *call, Map *summaries) {
  Op *callee = referenced_symbol(call, "callee"), *caller = enclosing(call, FUNCTION);
  const Summary *summary = summary_of(summaries, callee);
  if (callee == caller || callee->regions.at[0]->blocks.count != 1 || summary->has_stack_buffers ||
      op_body(callee, 0)->last->code != OP_FUNC_RETURN || op_attr(callee, "no_inline") ||
      op_attr(call, "no_inline") || op_parent(callee) != enclosing(call, SYMBOL_TABLE))
    return false;
  bool is_small = !summary->has_regions && summary->size <= SMALL_FUNCTION;
  bool is_layer = summary->size <= LARGEST_LAYER && passes_own_weights(call);
  bool copies = !summary->has_calls && (is_small || is_layer);
  if (!copies && (summary->references != 1 || is_public(callee) || !touches(call, is_tensor)))
    return false;
  Builder b = builder_before(call);
  const Op *previous = call->prev;
  Block *body = op_body(callee, 0);
  Values results =
      copies ? clone_body(&b, body, call->operands) : inline_body(&b, body, call->operands);
  mark_inlined(previous, call, callee);
  op_replace(call, results);
  if (!copies)
    op_erase(callee);
  return true;
}

void inline_calls(Op *module, const LowerOptions *options) {
  (void)options;
  remove_unused_symbols(module);
  bool changed = true;
  for (int round = 0; changed && round < ROUNDS; round++) {
    Map summaries = summarize(module);
    changed = false;
    WALK (op, module)
      changed |= op->code == OP_FUNC_CALL && inline_call(op, &summaries);
  }
  remove_unused_symbols(module);
}
