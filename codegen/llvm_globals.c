// The llvm dialect's globals, aliases, constructors and destructors.
#include <llvm-c/Target.h>

#include "codegen/llvm.h"
#include "frontend/ir/verify.h"

void set_symbol_properties(const Op *op, LLVMValueRef symbol) {
  LLVMLinkage linkage = LLVMGetLinkage(symbol);
  if (linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage)
    LLVMSetVisibility(symbol, (LLVMVisibility)op_int(op, "visibility_"));
  LLVMSetUnnamedAddress(symbol, (LLVMUnnamedAddr)op_int(op, "unnamed_addr"));
  if (op->code == OP_LLVM_ALIAS)
    return;
  if (op_attr(op, "section"))
    LLVMSetSection(symbol, op_text(op, "section"));
  LLVMSetAlignment(symbol, (unsigned)op_int(op, "alignment"));
}

// The JIT has no thread-local sections. There the symbol is instead the record from which
// compiler-rt makes each thread's copy: the size, the alignment, a key and the first value.
enum { FIRST_VALUE_FIELD = 3 };

static bool is_emulated(const Generator *g, const Op *symbol) {
  return g->machine->is_jit && symbol->code == OP_LLVM_GLOBAL && op_attr(symbol, "thread_local_");
}

static LLVMValueRef emulate_thread_local(Generator *g, const Op *op, LLVMValueRef first_value) {
  REQUIRE(op, LLVMGetInitializer(first_value),
          "is another library's thread-local variable, which only an executable can use");
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(g->module);
  LLVMTypeRef type = LLVMGlobalGetValueType(first_value);
  int64_t alignment = MAX(op_int(op, "alignment"), LLVMABIAlignmentOfType(layout, type));
  LLVMSetValueName2(first_value, "", 0);
  LLVMSetLinkage(first_value, LLVMPrivateLinkage);
  Parts fields = PARTS(int64(g, (int64_t)LLVMABISizeOfType(layout, type)), int64(g, alignment),
                       int64(g, 0), first_value);
  LLVMValueRef contents =
      LLVMConstStructInContext(g->llvm, fields.at, (unsigned)fields.count, false);
  LLVMValueRef record = LLVMAddGlobal(g->module, LLVMTypeOf(contents), symbol_name(op));
  LLVMSetInitializer(record, contents);
  return record;
}

void emit_llvm_address(Generator *g, const Op *op) {
  const Op *symbol = referenced_symbol(op, op->schema->attrs.at[0].name);
  LLVMValueRef address = map_get(&g->symbols, symbol);
  if (is_emulated(g, symbol))
    address = call_external(g, "__emutls_get_address", g->ptr, PARTS(address));
  bind_result(g, op, address);
}

static LLVMValueRef add_variable(Generator *g, const Op *op) {
  const Type *type = op_attr(op, "global_type")->type;
  const Attr *value = op_attr(op, "value");
  Linkage linkage = (Linkage)op_int(op, "linkage");
  bool is_defined =
      value || op_body(op, 0) || (linkage != LINKAGE_EXTERNAL && linkage != LINKAGE_EXTERN_WEAK);
  // Of a variable defined elsewhere, only the address matters.
  LLVMTypeRef held = is_defined ? llvm_type(g, type) : LLVMInt8TypeInContext(g->llvm);
  LLVMValueRef global = LLVMAddGlobalInAddressSpace(g->module, held, symbol_name(op),
                                                    (unsigned)op_int(op, "addr_space"));
  if (value)
    require_llvm_constant(op, value, type);
  if (is_defined)
    LLVMSetInitializer(global, value ? llvm_constant(g, value, held) : LLVMConstNull(held));
  if (is_emulated(g, op))
    return emulate_thread_local(g, op, global);
  LLVMSetGlobalConstant(global, op_attr(op, "constant") != NULL);
  LLVMSetThreadLocal(global, op_attr(op, "thread_local_") != NULL);
  LLVMSetExternallyInitialized(global, op_attr(op, "externally_initialized") != NULL);
  return global;
}

static LLVMValueRef add_alias(Generator *g, const Op *op) {
  const Type *pointer = operand_type(op_body(op, 0)->last, 0);
  return LLVMAddAlias2(g->module, LLVMInt8TypeInContext(g->llvm), (unsigned)pointer->address_space,
                       LLVMGetPoison(llvm_type(g, pointer)), symbol_name(op));
}

void declare_llvm_global(Generator *g, const Op *op) {
  if (op->code != OP_LLVM_GLOBAL && op->code != OP_LLVM_ALIAS) {
    REQUIRE(op, op->code > OP_LLVM_ALIAS && op->code <= OP_LLVM_LINKER_OPTIONS,
            "cannot be compiled outside a function");
    return;
  }
  LLVMValueRef symbol = op->code == OP_LLVM_GLOBAL ? add_variable(g, op) : add_alias(g, op);
  LLVMSetLinkage(symbol, linkage_of(op));
  set_symbol_properties(op, symbol);
  map_put(&g->symbols, op, symbol);
}

// The builder folds constants, so the ops are emitted into a function that is then thrown away.
void emit_llvm_global(Generator *g, const Op *op) {
  const Block *body = op_body(op, 0);
  if (!body)
    return;
  start_function(g, LLVMAddFunction(g->module, "", llvm_function_type(g, NULL, (Parts){0})), body);
  generate_body(g, body);
  LLVMValueRef value = packed_value(g, body->last->operands.at[0]);
  REQUIRE(op, LLVMIsConstant(value),
          "has an initializer that is not known before the program runs");
  LLVMValueRef symbol = map_get(&g->symbols, op);
  if (is_emulated(g, op))
    symbol = LLVMGetAggregateElement(LLVMGetInitializer(symbol), FIRST_VALUE_FIELD);
  (op->code == OP_LLVM_ALIAS ? LLVMAliasSetAliasee : LLVMSetInitializer)(symbol, value);
  LLVMDeleteFunction(g->function);
}

// Keeps the optimizer from dropping a global that nothing refers to.
static void keep_global(Generator *g, LLVMValueRef global) {
  static const char list_name[] = "llvm.compiler.used";
  LLVMValueRef list = LLVMGetNamedGlobal(g->module, list_name);
  Parts kept = PARTS(global);
  for (int i = 0; list && i < LLVMGetNumOperands(LLVMGetInitializer(list)); i++)
    PUSH(g->ctx, kept, LLVMGetOperand(LLVMGetInitializer(list), (unsigned)i));
  if (list)
    LLVMDeleteGlobal(list);
  LLVMValueRef members = LLVMConstArray2(g->ptr, kept.at, (uint64_t)kept.count);
  list = LLVMAddGlobal(g->module, LLVMTypeOf(members), list_name);
  LLVMSetInitializer(list, members);
  LLVMSetLinkage(list, LLVMAppendingLinkage);
  LLVMSetSection(list, "llvm.metadata");
}

// Through LLVM-C, `llvm.global_ctors` becomes a `.ctors` section, which no loader runs any more.
void emit_llvm_structors(Generator *g, const Op *op) {
  bool constructs = op->code == OP_LLVM_GLOBAL_CTORS;
  Attrs functions = op_attr(op, constructs ? "ctors" : "dtors")->elements;
  for (int i = 0; i < functions.count; i++) {
    unsigned priority = (unsigned)op_attr(op, "priorities")->elements.at[i]->integer;
    LLVMValueRef entry = LLVMAddGlobal(g->module, g->ptr, "mlirc.structor");
    LLVMSetInitializer(entry, map_get(&g->symbols, find_symbol(op, functions.at[i]->bytes.at)));
    LLVMSetLinkage(entry, LLVMPrivateLinkage);
    LLVMSetSection(entry, format(g->ctx, ".%s_array.%05u", constructs ? "init" : "fini", priority));
    keep_global(g, entry);
  }
}
