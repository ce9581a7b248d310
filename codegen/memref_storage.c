// Where memrefs live: on the heap, on the stack and in globals.
#include "codegen/memref.h"
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"

// Saturates, so that a size that overflows fails to allocate.
static LLVMValueRef checked_product(Generator *g, LLVMValueRef a, LLVMValueRef b) {
  if (LLVMIsAConstantInt(a) && LLVMIsAConstantInt(b)) {
    int64_t product = size_multiply(LLVMConstIntGetSExtValue(a), LLVMConstIntGetSExtValue(b));
    return int64(g, product < 0 ? -1 : product);
  }
  LLVMValueRef pair = call_intrinsic(g, "llvm.umul.with.overflow", OVERLOADS(g->i64), PARTS(a, b));
  LLVMValueRef product = LLVMBuildExtractValue(g->b, pair, 0, "");
  return LLVMBuildSelect(g->b, LLVMBuildExtractValue(g->b, pair, 1, ""), int64(g, -1), product, "");
}

static LLVMValueRef byte_count(Generator *g, const Type *memref, Parts sizes) {
  LLVMValueRef bytes = int64(g, storage_size(memref->element));
  FOR_EACH (size, sizes)
    bytes = checked_product(g, bytes, size);
  return bytes;
}

static int64_t wanted_alignment(Generator *g, const Op *op, const Type *memref) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(g->module);
  return MAX(op_int(op, "alignment"),
             LLVMABIAlignmentOfType(layout, llvm_type(g, memref->element)));
}

// The block comes from malloc with room to align, so `free` releases it.
static Descriptor allocate_on_heap(Generator *g, const Op *op) {
  enum { MALLOC_ALIGNMENT = 16 };
  Descriptor d = contiguous_descriptor(g, result_type(op), op_group(op, "sizes"));
  int64_t alignment = wanted_alignment(g, op, result_type(op));
  int64_t slack = alignment > MALLOC_ALIGNMENT ? alignment - 1 : 0;
  LLVMValueRef bytes = byte_count(g, result_type(op), d.sizes);
  d.allocated = d.aligned =
      call_external(g, "mlirc_allocate", g->ptr, PARTS(bytes, int64(g, slack), location_string(g)));
  LLVMAddCallSiteAttribute(d.allocated, LLVMAttributeReturnIndex, enum_attribute(g, "noalias", 0));
  if (slack) {
    LLVMValueRef step = int64(g, slack);
    LLVMValueRef beyond =
        LLVMBuildGEP2(g->b, LLVMInt8TypeInContext(g->llvm), d.allocated, &step, 1, "");
    d.aligned = call_intrinsic(g, "llvm.ptrmask", OVERLOADS(g->ptr, g->i64),
                               PARTS(beyond, int64(g, ~slack)));
  }
  return d;
}

void emit_alloc(Generator *g, const Op *op) {
  bind_descriptor(g, op_result(op), allocate_on_heap(g, op));
}

// Whether the memref or a view of it may be seen after its block has ended.
static bool escapes(const Value *memref) {
  for (Values pending = COPY(memref->type->ctx, VALUES((Value *)memref)); pending.count;) {
    FOR_EACH_USE (use, pending.at[--pending.count]) {
      const Op *op = use->user;
      if (has_trait(op, TERMINATOR) || op->code == OP_MEMREF_EXTRACT_POINTER ||
          op->code == OP_BUILTIN_UNREALIZED_CAST ||
          (op->code == OP_MEMREF_STORE && !use_index(use)))
        return true;
      FOR_EACH (result, op->results) {
        if (is_memref(result->type) && !has_trait(op, VIEW))
          return true;
        if (is_memref(result->type))
          PUSH(op->ctx, pending, result);
      }
    }
  }
  return false;
}

static bool may_repeat(const Generator *g, const Block *block) {
  for (; block != g->entry; block = block_owner(block)->block)
    if (block != block->region->blocks.at[0] || has_trait(block_owner(block), LOOP))
      return true;
  return false;
}

LLVMValueRef stack_room(Generator *g, const Value *memref, LLVMTypeRef type, LLVMValueRef count) {
  if (!LLVMIsAConstantInt(count) || (may_repeat(g, memref->op->block) && escapes(memref)))
    return LLVMBuildArrayAlloca(g->b, type, count, "");
  return entry_alloca(g, LLVMArrayType2(type, LLVMConstIntGetZExtValue(count)));
}

// The descriptor of an unranked memref is on the stack too.
static bool takes_stack(const Op *op) {
  FOR_EACH (result, op->results)
    if (is_unranked(result->type) && (op->code == OP_MEMREF_RESHAPE || !has_trait(op, VIEW)))
      return true;
  if (op->code == OP_MEMREF_ALLOCA)
    return op->operands.count || escapes(op_result(op));
  if (has_trait(op, LOOP) || op->code == OP_MEMREF_ALLOCA_SCOPE)
    return false;
  FOR_EACH (region, op->regions)
    FOR_EACH (block, region->blocks)
      FOR_EACH_OP (inner, block)
        if (takes_stack(inner))
          return true;
  return false;
}

// Only scf.for promises that its allocations end with the iteration, so in other loops no address
// may be taken either.
static bool keeps_stack(const Op *op, const Op *loop) {
  if (op->code == OP_MEMREF_STORE)
    return is_memref(operand_type(op, 0));
  return loop->code != OP_SCF_FOR &&
         (op->code == OP_LLVM_ALLOCA || op->code == OP_MEMREF_EXTRACT_POINTER ||
          op->code == OP_BUILTIN_UNREALIZED_CAST);
}

bool grows_stack(const Block *body) {
  bool grows = false;
  FOR_EACH_OP (op, body)
    grows |= takes_stack(op);
  FOR_EACH (value, body->last->operands)
    grows &= !is_memref(value->type) && !is_pointer(value->type);
  FOR_EACH (op, grows ? nested_ops(block_owner(body)) : (Ops){0})
    grows &= !keeps_stack(op, block_owner(body));
  return grows;
}

LLVMValueRef save_stack(Generator *g) {
  return call_intrinsic(g, "llvm.stacksave", OVERLOADS(g->ptr), (Parts){0});
}

void restore_stack(Generator *g, LLVMValueRef saved) {
  call_intrinsic(g, "llvm.stackrestore", OVERLOADS(g->ptr), PARTS(saved));
}

void emit_alloca(Generator *g, const Op *op) {
  const Type *type = result_type(op);
  Descriptor d = contiguous_descriptor(g, type, op_group(op, "sizes"));
  LLVMValueRef count = d.sizes.count ? index_mul(g, d.sizes.at[0], d.strides.at[0]) : int64(g, 1);
  d.allocated = d.aligned = stack_room(g, op_result(op), llvm_type(g, type->element), count);
  LLVMSetAlignment(d.allocated, (unsigned)wanted_alignment(g, op, type));
  bind_descriptor(g, op_result(op), d);
}

void emit_dealloc(Generator *g, const Op *op) {
  LLVMValueRef block = descriptor_of(g, op->operands.at[0]).allocated;
  if (op_attr(op, "mlirc.quarantine")) // see lower/sanitize
    call_external(g, "mlirc_quarantine", NULL, PARTS(block, location_string(g)));
  else
    call_external(g, "free", NULL, PARTS(block));
}

void emit_realloc(Generator *g, const Op *op) {
  Descriptor old = descriptor_of(g, op->operands.at[0]), grown = allocate_on_heap(g, op);
  LLVMValueRef kept =
      call_intrinsic(g, "llvm.umin", OVERLOADS(g->i64), PARTS(old.sizes.at[0], grown.sizes.at[0]));
  LLVMBuildMemCpy(g->b, grown.aligned, 1, old.aligned, 1,
                  byte_count(g, result_type(op), PARTS(kept)));
  emit_dealloc(g, op);
  bind_descriptor(g, op_result(op), grown);
}

static void copy_unranked(Generator *g, const Op *op) {
  Parts args = PARTS(int64(g, storage_size(operand_type(op, 0)->element)));
  FOR_EACH (memref, op->operands) {
    PUSH(g->ctx, args, entry_alloca(g, llvm_type(g, memref->type)));
    LLVMBuildStore(g->b, packed_value(g, memref), LAST(args));
  }
  call_external(g, "memrefCopy", NULL, args);
}

// Legalization leaves only copies where both sides are contiguous, or both unranked.
void emit_copy(Generator *g, const Op *op) {
  const Value *source = op->operands.at[0];
  if (is_unranked(source->type)) {
    copy_unranked(g, op);
    return;
  }
  LLVMValueRef from = element_address(g, source, NO_VALUES);
  LLVMValueRef to = element_address(g, op->operands.at[1], NO_VALUES);
  LLVMBuildMemMove(g->b, to, 1, from, 1,
                   byte_count(g, source->type, descriptor_of(g, source).sizes));
}

// LLVM writes an array of bytes at once, but other arrays an element at a time. Small tables keep
// their type, so that reads from them fold.
static LLVMValueRef initial_contents(Generator *g, const Op *global, LLVMTypeRef array) {
  enum { LARGEST_TYPED = 4096 };
  const Attr *value = densify(op_attr(global, "initial_value"));
  if (value->kind == ATTR_UNIT || is_zero_attr(value))
    return LLVMConstNull(array);
  const Type *element = value->type->element;
  size_t each = (size_t)storage_size(element);
  size_t size = (size_t)size_multiply(element_count(value->type), (int64_t)each);
  REQUIRE(
      global, !is_splat(value) || size <= MAX_SPREAD_BYTES,
      "repeats one value over more than %lld bytes, which is mlirc's limit; fill it at run time",
      (long long)MAX_SPREAD_BYTES);
  const Type *number = is_complex(element) ? element->element : element;
  if (size <= LARGEST_TYPED || number->width != 8 * storage_size(number))
    return llvm_constant(g, value, array);
  Text spread = scratch_text(g->ctx);
  while (is_splat(value) && spread.size < size)
    text_append(&spread, value->bytes.at, each);
  return LLVMConstStringInContext2(g->llvm, spread.size ? spread.at : value->bytes.at, size, true);
}

void declare_memref_global(Generator *g, const Op *op) {
  const Type *type = op_attr(op, "type")->type;
  REQUIRE(op, !type->layout || (is_contiguous(type) && !strides_of(type).offset),
          "is supported only with a row-major layout");
  REQUIRE(op, size_multiply(element_count(type), storage_size(type->element)) != DYNAMIC,
          "is larger than the address space");
  LLVMTypeRef array = LLVMArrayType2(llvm_type(g, type->element), (uint64_t)element_count(type));
  LLVMValueRef contents = op_attr(op, "initial_value") ? initial_contents(g, op, array) : NULL;
  LLVMValueRef global =
      LLVMAddGlobal(g->module, contents ? LLVMTypeOf(contents) : array, symbol_name(op));
  if (contents) {
    LLVMSetInitializer(global, contents);
    LLVMSetLinkage(global, linkage_of(op));
  }
  LLVMSetGlobalConstant(global, op_attr(op, "constant") != NULL);
  LLVMSetAlignment(global, (unsigned)wanted_alignment(g, op, type));
  map_put(&g->symbols, op, global);
}

void emit_get_global(Generator *g, const Op *op) {
  Descriptor d = contiguous_descriptor(g, result_type(op), NO_VALUES);
  d.allocated = d.aligned = map_get(&g->symbols, referenced_symbol(op, "name"));
  bind_descriptor(g, op_result(op), d);
}
