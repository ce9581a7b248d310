// Functions and calls, with upstream's ABI: a memref argument is passed as its fields, and several
// results come back as a struct. With `llvm.emit_c_interface` there is also `_mlir_ciface_NAME`,
// which takes pointers to descriptors, and first a pointer for a result that is a struct.
#include "codegen/llvm.h"
#include "frontend/ir/constraint.h"
#include "frontend/ir/verify.h"

static const char c_prefix[] = "_mlir_ciface_";

static bool has_c_interface(const Op *function) {
  return function->code == OP_FUNC_FUNC && op_attr(function, "llvm.emit_c_interface");
}

const char *external_name(const Op *function) {
  return format(function->ctx, "%s%s", has_c_interface(function) ? c_prefix : "",
                symbol_name(function));
}

static Parts as_arguments(Generator *g, const Type *type, Parts parts) {
  return is_memref(type) ? parts : COPY(g->ctx, PARTS(pack(g, type, parts)));
}

static LLVMTypeRef llvm_result_type(Generator *g, Types results) {
  if (results.count <= 1)
    return results.count ? llvm_type(g, results.at[0]) : LLVMVoidTypeInContext(g->llvm);
  return llvm_type(g, make_type(g->ctx, (Type){.kind = TYPE_LLVM_STRUCT, .members = results}));
}

LLVMTypeRef llvm_signature(Generator *g, const Type *signature) {
  LLVMTypes inputs = {0};
  FOR_EACH (type, signature->inputs) {
    if (!is_memref(type))
      PUSH(g->ctx, inputs, llvm_type(g, type));
    FOR_EACH (field, is_memref(type) ? part_templates(g, type) : (Parts){0})
      PUSH(g->ctx, inputs, LLVMTypeOf(field));
  }
  return LLVMFunctionType(llvm_result_type(g, signature->results), inputs.at,
                          (unsigned)inputs.count, (signature->flags & TYPE_VARIADIC) != 0);
}

LLVMLinkage linkage_of(const Op *symbol) {
  static const LLVMLinkage linkages[] = {[LINKAGE_EXTERNAL] = LLVMExternalLinkage,
                                         [LINKAGE_AVAILABLE_EXTERNALLY] =
                                             LLVMAvailableExternallyLinkage,
                                         [LINKAGE_LINKONCE] = LLVMLinkOnceAnyLinkage,
                                         [LINKAGE_LINKONCE_ODR] = LLVMLinkOnceODRLinkage,
                                         [LINKAGE_WEAK] = LLVMWeakAnyLinkage,
                                         [LINKAGE_WEAK_ODR] = LLVMWeakODRLinkage,
                                         [LINKAGE_APPENDING] = LLVMAppendingLinkage,
                                         [LINKAGE_INTERNAL] = LLVMInternalLinkage,
                                         [LINKAGE_PRIVATE] = LLVMPrivateLinkage,
                                         [LINKAGE_EXTERN_WEAK] = LLVMExternalWeakLinkage,
                                         [LINKAGE_COMMON] = LLVMCommonLinkage};
  return is_public(symbol) ? linkages[op_int(symbol, "linkage")] : LLVMInternalLinkage;
}

LLVMValueRef add_function(Generator *g, const char *name, LLVMTypeRef type) {
  LLVMValueRef function = LLVMAddFunction(g->module, name, type);
  add_function_attribute(g, function, "nounwind");
  return function;
}

// Those of a ranked memref apply to its aligned pointer.
static void add_item_attrs(Generator *g, const Op *op, LLVMValueRef function) {
  const Attr *args = op_attr(op, "arg_attrs"), *results = op_attr(op, "res_attrs");
  const Type *signature = signature_of(op);
  unsigned next = 1;
  for (int i = 0; args && i < signature->inputs.count; i++) {
    const Type *type = signature->inputs.at[i];
    if (is_memref(type) ? !is_unranked(type) : is_llvm_type(type))
      add_parameter_attrs(g, function, next + is_memref(type), args->elements.at[i]);
    next += is_memref(type) ? (unsigned)part_templates(g, type).count : 1;
  }
  if (results && signature->results.count == 1 && is_llvm_type(signature->results.at[0]))
    add_parameter_attrs(g, function, LLVMAttributeReturnIndex, results->elements.at[0]);
}

// An exception may pass through an llvm.func.
static LLVMValueRef add_llvm_function(Generator *g, const Op *op, LLVMTypeRef type) {
  LLVMValueRef function = LLVMAddFunction(g->module, symbol_name(op), type);
  if (op_body(op, 0) || op_int(op, "linkage") == LINKAGE_EXTERN_WEAK)
    LLVMSetLinkage(function, op_body(op, 0) ? linkage_of(op) : LLVMExternalWeakLinkage);
  set_symbol_properties(op, function);
  add_llvm_attrs(g, op, function);
  return function;
}

void declare_function(Generator *g, const Op *op) {
  REQUIRE(op, !op_body(op, 0) || !starts_with(symbol_name(op), "llvm."),
          "cannot have a body, since names that start with 'llvm.' are LLVM's");
  LLVMTypeRef type = llvm_signature(g, signature_of(op));
  if (op->code == OP_LLVM_FUNC) {
    map_put(&g->symbols, op, add_llvm_function(g, op, type));
    return;
  }
  LLVMValueRef function = add_function(g, symbol_name(op), type);
  if (op_body(op, 0) || has_c_interface(op))
    LLVMSetLinkage(function, linkage_of(op));
  if (op_attr(op, "no_inline"))
    add_function_attribute(g, function, "noinline");
  add_item_attrs(g, op, function);
  map_put(&g->symbols, op, function);
}

void start_function(Generator *g, LLVMValueRef function, const Block *entry) {
  g->function = function;
  g->entry = entry;
  g->values = g->blocks = scratch_map(g->ctx);
  LLVMPositionBuilderAtEnd(g->b, new_block(g));
}

// The parts of the next parameter, which has this type.
static Parts take_parameter(Generator *g, const Type *type, unsigned *next) {
  if (!is_memref(type))
    return unpack(g, type, LLVMGetParam(g->function, (*next)++));
  Parts parts = part_templates(g, type);
  for (int i = 0; i < parts.count; i++)
    parts.at[i] = LLVMGetParam(g->function, (*next)++);
  return parts;
}

static LLVMValueRef call_function(Generator *g, LLVMValueRef callee, Parts args) {
  return LLVMBuildCall2(g->b, LLVMGlobalGetValueType(callee), callee, args.at, (unsigned)args.count,
                        "");
}

static void return_value(Generator *g, LLVMValueRef value) {
  if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVoidTypeKind)
    LLVMBuildRetVoid(g->b);
  else
    LLVMBuildRet(g->b, value);
}

static bool returns_by_pointer(Generator *g, const Type *signature) {
  return LLVMGetTypeKind(llvm_result_type(g, signature->results)) == LLVMStructTypeKind;
}

static LLVMValueRef add_c_interface(Generator *g, const Op *op) {
  const Type *signature = signature_of(op);
  bool by_pointer = returns_by_pointer(g, signature);
  Types inputs = by_pointer ? TYPES(pointer_type(g->ctx)) : NO_TYPES;
  FOR_EACH (type, signature->inputs)
    PUSH(g->ctx, inputs, is_memref(type) ? pointer_type(g->ctx) : type);
  const Type *type = function_type(g->ctx, inputs, by_pointer ? NO_TYPES : signature->results);
  return add_function(g, external_name(op), llvm_signature(g, type));
}

// For C to call a function that has a body.
static void define_c_interface(Generator *g, const Op *op) {
  start_function(g, add_c_interface(g, op), NULL);
  bool by_pointer = returns_by_pointer(g, signature_of(op));
  unsigned next = by_pointer;
  Parts args = {0};
  FOR_EACH (type, signature_of(op)->inputs) {
    LLVMValueRef arg = LLVMGetParam(g->function, next++);
    if (is_memref(type))
      APPEND(g->ctx, args, unpack(g, type, LLVMBuildLoad2(g->b, llvm_type(g, type), arg, "")));
    else
      PUSH(g->ctx, args, arg);
  }
  LLVMValueRef result = call_function(g, map_get(&g->symbols, op), args);
  return_value(g, by_pointer ? LLVMBuildStore(g->b, result, LLVMGetParam(g->function, 0)) : result);
}

// For the program to call a function that C defines.
static void define_by_c_interface(Generator *g, const Op *op) {
  const Type *signature = signature_of(op);
  LLVMTypeRef result = llvm_result_type(g, signature->results);
  LLVMValueRef callee = add_c_interface(g, op);
  start_function(g, map_get(&g->symbols, op), NULL);
  bool by_pointer = returns_by_pointer(g, signature);
  Parts args = {0};
  if (by_pointer)
    PUSH(g->ctx, args, entry_alloca(g, result));
  unsigned next = 0;
  FOR_EACH (type, signature->inputs) {
    LLVMValueRef arg = pack(g, type, take_parameter(g, type, &next));
    PUSH(g->ctx, args, is_memref(type) ? entry_alloca(g, LLVMTypeOf(arg)) : arg);
    if (is_memref(type))
      LLVMBuildStore(g->b, arg, LAST(args));
  }
  LLVMValueRef call = call_function(g, callee, args);
  return_value(g, by_pointer ? LLVMBuildLoad2(g->b, result, args.at[0], "") : call);
}

static void emit_function(Generator *g, const Op *op) {
  const Block *entry = op_body(op, 0);
  if (entry) {
    start_function(g, map_get(&g->symbols, op), entry);
    unsigned next = 0;
    FOR_EACH (arg, entry->args)
      bind_parts(g, arg, take_parameter(g, arg->type, &next));
    generate_blocks(g, op->regions.at[0]);
  }
  if (has_c_interface(op))
    (entry ? define_c_interface : define_by_c_interface)(g, op);
}

// An unranked memref points to a descriptor on the stack. To leave a function it is copied to the
// heap, and the caller copies it back and frees that.
enum { FIXED_DESCRIPTOR_WORDS = 3 };

static LLVMValueRef descriptor_size(Generator *g, Parts unranked) {
  return index_add(g, index_mul(g, unranked.at[0], int64(g, 2 * sizeof(int64_t))),
                   int64(g, FIXED_DESCRIPTOR_WORDS * sizeof(int64_t)));
}

static Parts copy_descriptor(Generator *g, Parts unranked, LLVMValueRef to, LLVMValueRef size) {
  LLVMBuildMemCpy(g->b, to, sizeof(int64_t), unranked.at[1], sizeof(int64_t), size);
  return COPY(g->ctx, PARTS(unranked.at[0], to));
}

static LLVMValueRef returned_value(Generator *g, const Value *value) {
  Parts parts = parts_of(g, value);
  if (is_unranked(value->type)) {
    LLVMValueRef size = descriptor_size(g, parts), where = location_string(g);
    LLVMValueRef heap = call_external(g, "mlirc_allocate", g->ptr, PARTS(size, int64(g, 0), where));
    parts = copy_descriptor(g, parts, heap, size);
  }
  return pack(g, value->type, parts);
}

// Whether the descriptor may still be in use when its definition runs again.
static bool crosses_iterations(const Value *unranked, Map *seen) {
  FOR_EACH_USE (use, unranked) {
    const Op *user = use->user, *receiver = has_trait(user, TERMINATOR) ? op_parent(user) : user;
    if (user->successors.count || (receiver != user && has_trait(receiver, LOOP)))
      return true;
    if (user->code == OP_FUNC_CALL || !map_add(seen, receiver))
      continue;
    FOR_EACH (result, receiver->results)
      if (is_unranked(result->type) && crosses_iterations(result, seen))
        return true;
  }
  return false;
}

static void bind_returned(Generator *g, const Value *result, LLVMValueRef packed) {
  Parts parts = unpack(g, result->type, packed);
  if (is_unranked(result->type)) {
    Map seen = scratch_map(g->ctx);
    LLVMValueRef heap = parts.at[1], size = descriptor_size(g, parts);
    LLVMValueRef slot =
        crosses_iterations(result, &seen)
            ? LLVMBuildArrayAlloca(g->b, LLVMInt8TypeInContext(g->llvm), size, "")
            : entry_alloca(g, LLVMArrayType2(g->i64, FIXED_DESCRIPTOR_WORDS + 2 * MAX_RANK));
    LLVMSetAlignment(slot, sizeof(int64_t));
    parts = copy_descriptor(g, parts, slot, size);
    call_external(g, "free", NULL, PARTS(heap));
  }
  bind_parts(g, result, parts);
}

static void emit_return(Generator *g, const Op *op) {
  Parts results = {0};
  FOR_EACH (operand, op->operands)
    PUSH(g->ctx, results, returned_value(g, operand));
  if (results.count > 1)
    LLVMBuildAggregateRet(g->b, results.at, (unsigned)results.count);
  else if (results.count)
    LLVMBuildRet(g->b, results.at[0]);
  else
    LLVMBuildRetVoid(g->b);
}

static void emit_call(Generator *g, const Op *op) {
  const Op *function = op_attr(op, "callee") ? referenced_symbol(op, "callee") : NULL;
  Parts args = {0};
  FOR_EACH (operand, op_group(op, "args"))
    APPEND(g->ctx, args, as_arguments(g, operand->type, parts_of(g, operand)));
  LLVMValueRef call = LLVMBuildCall2(
      g->b, llvm_signature(g, function ? signature_of(function) : operand_type(op, 0)),
      function ? map_get(&g->symbols, function) : scalar(g, op->operands.at[0]), args.at,
      (unsigned)args.count, "");
  if (op_attr(op, "no_inline"))
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, enum_attribute(g, "noinline", 0));
  FOR_EACH (result, op->results)
    bind_returned(g, result,
                  op->results.count > 1
                      ? LLVMBuildExtractValue(g->b, call, (unsigned)result->index, "")
                      : call);
}

static void emit_function_address(Generator *g, const Op *op) {
  bind_packed(g, op_result(op), map_get(&g->symbols, referenced_symbol(op, "value")));
}

Emitter *const function_emitters[OP_COUNT] = {
    [OP_FUNC_CALL] = emit_call,
    [OP_FUNC_CALL_INDIRECT] = emit_call,
    [OP_FUNC_CONSTANT] = emit_function_address,
    [OP_FUNC_FUNC] = emit_function,
    [OP_FUNC_RETURN] = emit_return,
    [OP_LLVM_FUNC] = emit_function,
    [OP_LLVM_RETURN] = emit_return,
};
