// The llvm dialect's addresses, loads, stores and atomics.
#include "frontend/dialect/llvm_hooks.h"
#include "frontend/ir/constraint.h"

bool is_sized(const Type *type) {
  return is_llvm_type(type) && type->kind != TYPE_OPAQUE && type->kind != TYPE_LLVM_VOID &&
         type->kind != TYPE_LLVM_FUNC;
}

static bool is_power_of_two(int64_t value) { return value > 0 && !(value & (value - 1)); }

void require_llvm_alignment(const Op *op) {
  int64_t alignment = op_int(op, "alignment");
  REQUIRE(op, !alignment || (is_power_of_two(alignment) && alignment <= INT32_MAX),
          "expects the alignment to be a power of two, up to 2^30");
}

void verify_llvm_alloca(const Op *op) {
  const Type *type = op_attr(op, "elem_type")->type;
  REQUIRE(op, is_sized(type), "cannot allocate %s", type_text(type));
  require_llvm_alignment(op);
}

void parse_gep_indices(Parser *p, OpParse *op, Names args) {
  Ints constants = {0};
  FOR_EACH_ITEM (p, "[", "]") {
    bool dynamic = at_kind(p, TOKEN_VALUE);
    if (dynamic)
      give_operands(p, op, "indices", OPERANDS(parse_operand(p)));
    PUSH(p->ctx, constants,
         dynamic ? GEP_DYNAMIC : parse_attr_of_type(p, integer_type(p->ctx, 32))->integer);
  }
  give_attr(p, op, args.at[0], i32_array_attr(p->ctx, constants));
}

void print_gep_indices(Printer *p, const Op *op, Names args) {
  Value **dynamic = op_group(op, "indices").at;
  const char *separator = "";
  PRINT(p, "[");
  FOR_EACH (index, op_ints(op, args.at[0])) {
    if (index == GEP_DYNAMIC)
      PRINT(p, separator, *dynamic++);
    else
      PRINT(p, separator, index);
    separator = ", ";
  }
  PRINT(p, "]");
}

void verify_llvm_gep(const Op *op) {
  Ints indices = op_ints(op, "rawConstantIndices");
  const Type *type = op_attr(op, "elem_type")->type;
  REQUIRE(op, is_llvm_type(type), "cannot step over %s", type_text(type));
  int dynamic = 0;
  for (int i = 0; i < indices.count; i++) {
    dynamic += indices.at[i] == GEP_DYNAMIC;
    if (i)
      type = type->kind == TYPE_LLVM_STRUCT ? member_type(type, indices.at[i]) : type->element;
    REQUIRE(op, type, "has no member for index %d; a struct needs a constant within it", i);
  }
  require_count(op, "dynamic indices", op_group(op, "indices").count, dynamic);
}

static void verify_memory_attrs(const Op *op) {
  static const char *const lists[][2] = {{"access_groups", "#llvm.access_group<"},
                                         {"alias_scopes", "#llvm.alias_scope<"},
                                         {"noalias_scopes", "#llvm.alias_scope<"},
                                         {"tbaa", "#llvm.tbaa_tag<"}};
  require_llvm_alignment(op);
  for (int i = 0; i < COUNT_OF(lists); i++) {
    const Attr *list = op_attr(op, lists[i][0]);
    FOR_EACH (item, list ? list->elements : (Attrs){0})
      REQUIRE(op, item->kind == ATTR_OPAQUE && starts_with(item->bytes.at, lists[i][1]),
              "expects '%s' to list %s...> attributes", lists[i][0], lists[i][1]);
  }
}

static void require_atomic_type(const Op *op, const Type *type) {
  REQUIRE(op, is_pointer(type) || (type->width >= 8 && is_power_of_two(type->width)),
          "cannot access %s atomically: its width must be a power of two, from 8 bits",
          type_text(type));
}

void verify_llvm_access(const Op *op) {
  bool is_load = op->code == OP_LLVM_LOAD;
  const Type *type = is_load ? result_type(op) : operand_type(op, 0);
  AtomicOrdering ordering = (AtomicOrdering)op_int(op, "ordering");
  REQUIRE(op, is_sized(type), "cannot access %s, which has no size", type_text(type));
  if (!op->attrs.count)
    return;
  verify_memory_attrs(op);
  REQUIRE(op, !op_attr(op, "dereferenceable") || is_pointer(type),
          "can only mark a pointer as dereferenceable");
  REQUIRE(op, ordering || !op_attr(op, "syncscope"), "has a syncscope, so it must be atomic");
  if (!ordering)
    return;
  require_atomic_type(op, type);
  REQUIRE(op,
          ordering != ORDER_ACQUIRE_RELEASE &&
              ordering != (is_load ? ORDER_RELEASE : ORDER_ACQUIRE),
          "cannot %s", is_load ? "release" : "acquire");
  REQUIRE(op, op_attr(op, "alignment"), "is atomic, so it needs an alignment");
}

static void require_ordering(const Op *op, const char *name) {
  REQUIRE(op, op_int(op, name) >= ORDER_MONOTONIC, "expects '%s' to be at least monotonic", name);
}

void verify_llvm_atomicrmw(const Op *op) {
  const char *name = find_enum("atomic_operation")->cases[op_int(op, "bin_op")].name;
  const Type *type = result_type(op);
  bool on_floats = *name == 'f';
  verify_memory_attrs(op);
  REQUIRE(op,
          on_floats ? is_float(element_of(type)) && !type->scalable
                    : is_integer(type) || same_text(name, "xchg"),
          "cannot apply '%s' to %s", name, type_text(type));
  require_atomic_type(op, on_floats ? element_of(type) : type);
  require_ordering(op, "ordering");
}

static const Type *with_success_flag(const Type *type) {
  return make_type(type->ctx,
                   (Type){.kind = TYPE_LLVM_STRUCT, .members = TYPES(type, bool_type(type->ctx))});
}

Types infer_llvm_cmpxchg(const OpParts *parts) {
  const Type *type = LAST(parts->operands)->type;
  return COPY(type->ctx, TYPES(with_success_flag(type)));
}

Types infer_llvm_pointer(const OpParts *parts) {
  Context *ctx = parts->operands.at[0]->type->ctx;
  return COPY(ctx, TYPES(pointer_type(ctx)));
}

void verify_llvm_cmpxchg(const Op *op) {
  AtomicOrdering failure = (AtomicOrdering)op_int(op, "failure_ordering");
  verify_memory_attrs(op);
  require_types(op, "its result", types_of(op->results),
                TYPES(with_success_flag(operand_type(op, 1))));
  require_atomic_type(op, operand_type(op, 1));
  require_ordering(op, "success_ordering");
  require_ordering(op, "failure_ordering");
  REQUIRE(op, failure != ORDER_RELEASE && failure != ORDER_ACQUIRE_RELEASE,
          "cannot release when it fails");
}

void verify_llvm_fence(const Op *op) {
  REQUIRE(op, op_int(op, "ordering") >= ORDER_ACQUIRE,
          "expects acquire, release, acq_rel or seq_cst");
}
