// Inlining pays in two cases: a small function that calls nothing, and a function on tensors with
// one caller, whose shapes and buffers the later stages then see whole. Neither can recurse.
#include "frontend/ir/builder.h"
#include "lower/passes.h"
#include "lower/simplify/symbols.h"

enum { SMALL_FUNCTION = 32, ROUNDS = 4 };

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

static bool passes_tensors(const Op *call) {
  FOR_EACH (values, GROUPS(call->operands, call->results))
    FOR_EACH (value, values)
      if (is_tensor(value->type))
        return true;
  return false;
}

static bool inline_call(Op *call, Map *summaries) {
  Op *callee = referenced_symbol(call, "callee"), *caller = enclosing(call, FUNCTION);
  const Summary *summary = summary_of(summaries, callee);
  if (callee == caller || callee->regions.at[0]->blocks.count != 1 || summary->has_stack_buffers ||
      op_body(callee, 0)->last->code != OP_FUNC_RETURN || op_attr(callee, "no_inline") ||
      op_attr(call, "no_inline") || op_parent(callee) != enclosing(call, SYMBOL_TABLE))
    return false;
  Builder b = builder_before(call);
  if (!summary->has_calls && !summary->has_regions && summary->size <= SMALL_FUNCTION) {
    op_replace(call, clone_body(&b, op_body(callee, 0), call->operands));
    return true;
  }
  if (summary->references != 1 || is_public(callee) || !passes_tensors(call))
    return false;
  op_replace(call, inline_body(&b, op_body(callee, 0), call->operands));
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
