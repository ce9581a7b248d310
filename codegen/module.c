// Declares a module's symbols, and sends each op to its emitter.
#include "codegen/debug_info.h"
#include "codegen/large_constants.h"
#include "codegen/libc.h"
#include "codegen/llvm.h"
#include "codegen/numbers.h"
#include "frontend/ir/verify.h"
#include "lower/heat/heat.h"
#include "lower/simplify/symbols.h"

// LLVM gives each scalar of such a value an instruction, and fails beyond 65,535 of them.
static bool is_huge_aggregate(const Type *type) {
  return count_leaves(type, MAX_VALUE_SCALARS) > MAX_VALUE_SCALARS;
}

void generate_op(Generator *g, const Op *op) {
  static Emitter *const *const tables[] = {memref_emitters,  control_emitters, function_emitters,
                                           complex_emitters, vector_emitters,  llvm_emitters,
                                           builtin_emitters};
  g->loc = op->loc;
  if (has_trait(op, CONSTANT))
    return;
  REQUIRE(op, !touches(op, is_huge_aggregate) || !enclosing(op, FUNCTION),
          "needs a value of more than %d scalars, which is mlirc's limit", MAX_VALUE_SCALARS);
  locate_op(g, op);
  if (emit_elementwise(g, op))
    return;
  for (int i = 0; i < COUNT_OF(tables); i++) {
    if (tables[i][meaning_of(op)]) {
      tables[i][meaning_of(op)](g, op);
      return;
    }
  }
  op_error(op, "is not supported here");
}

void generate_body(Generator *g, const Block *body) {
  for (const Op *op = body->first; op != body->last; op = op->next)
    generate_op(g, op);
  locate_op(g, body->last);
}

static bool is_llvm_op(const Op *op) { return dialect_of(op->code) == dialect_of(OP_LLVM_FUNC); }

static void declare_symbol(Generator *g, const Op *op) {
  g->loc = op->loc;
  if (has_trait(op, FUNCTION))
    declare_function(g, op);
  else if (op->code == OP_MEMREF_GLOBAL)
    declare_memref_global(g, op);
  else if (is_llvm_op(op))
    declare_llvm_global(g, op);
  else
    REQUIRE(op, has_trait(op, CONSTANT), "cannot be compiled outside a function");
  set_apart_from_libc(g, op);
}

// Every part that uses one of these gets its own copy, which LLVM can then see into.
static bool is_copied(const Op *symbol) {
  enum { LARGEST_COPIED = 1024 };
  if (has_trait(symbol, FUNCTION))
    return !op_body(symbol, 0);
  const Attr *value = symbol->code == OP_MEMREF_GLOBAL ? op_attr(symbol, "initial_value") : NULL;
  return value && part_of(symbol) != DATA_PART && op_attr(symbol, "constant") &&
         !is_public(symbol) && element_count(op_attr(symbol, "type")->type) <= LARGEST_COPIED;
}

typedef struct {
  int part;
  Map used;   // the symbols that this part refers to
  Map shared; // and those that a part other than their own refers to
} Crossings;

static void note_references(Crossings *c, const Op *op, int from) {
  FOR_EACH (symbol, referenced_symbols(op)) {
    if (from == c->part)
      map_add(&c->used, symbol);
    if (from != part_of(symbol) && !is_copied(symbol))
      map_add(&c->shared, symbol);
  }
}

static Crossings find_crossings(const Op *module, int part) {
  Crossings c = {part, scratch_map(module->ctx), scratch_map(module->ctx)};
  FOR_EACH_OP (top, op_body(module, 0)) {
    note_references(&c, top, part_of(top));
    FOR_EACH (op, part == ALL_PARTS ? (Ops){0} : nested_ops(top))
      note_references(&c, op, part_of(top));
  }
  return c;
}

static bool defines(const Crossings *c, const Op *op) {
  if (c->part == ALL_PARTS)
    return true;
  return has_trait(op, SYMBOL) && is_copied(op) ? map_get(&c->used, op) != NULL
                                                : part_of(op) == c->part;
}

// A private symbol that another part uses must be visible to the linker.
static void share_symbol(Generator *g, const Op *op, bool is_local) {
  LLVMValueRef symbol = map_get(&g->symbols, op);
  const char *name = shared_name(op);
  if (is_local)
    LLVMSetValueName2(symbol, name, strlen(name));
  LLVMSetLinkage(symbol, LLVMExternalLinkage);
  if (is_local && !g->machine->is_jit) // whose parts may lie too far apart for a direct reference
    LLVMSetVisibility(symbol, LLVMHiddenVisibility);
}

static void declare_in_part(Generator *g, const Crossings *c, const Op *op) {
  bool own = defines(c, op);
  if (!own && !map_get(&c->used, op))
    return;
  if (own || op->code != OP_MEMREF_GLOBAL)
    declare_symbol(g, op);
  else
    map_put(&g->symbols, op,
            LLVMAddGlobal(g->module, LLVMInt8TypeInContext(g->llvm), symbol_name(op)));
  if (c->part == ALL_PARTS || !map_get(&c->shared, op))
    return;
  LLVMValueRef symbol = map_get(&g->symbols, op);
  if (!own && LLVMIsAGlobalVariable(symbol))
    LLVMSetInitializer(symbol, NULL);
  bool is_defined = op->code != OP_MEMREF_GLOBAL || op_attr(op, "initial_value");
  LLVMLinkage linkage = linkage_of(op);
  share_symbol(g, op,
               is_defined && (linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage));
}

void generate_module(const Op *module, int part, LLVMModuleRef llvm, const Machine *machine) {
  Context *ctx = module->ctx;
  LLVMContextRef context = LLVMGetModuleContext(llvm);
  Generator g = {.ctx = ctx,
                 .machine = machine,
                 .source = module,
                 .llvm = context,
                 .module = llvm,
                 .b = LLVMCreateBuilderInContext(context),
                 .i32 = LLVMInt32TypeInContext(context),
                 .i64 = LLVMInt64TypeInContext(context),
                 .ptr = LLVMPointerTypeInContext(context, 0),
                 .symbols = scratch_map(ctx),
                 .types = scratch_map(ctx)};
  begin_debug_info(&g, module);
  Crossings crossings = find_crossings(module, part);
  FOR_EACH_OP (op, op_body(module, 0))
    declare_in_part(&g, &crossings, op);
  FOR_EACH_OP (op, op_body(module, 0))
    if ((has_trait(op, FUNCTION) || llvm_emitters[op->code]) && defines(&crossings, op))
      generate_op(&g, op);
  finish_debug_info(&g);
  LLVMDisposeBuilder(g.b);
}
