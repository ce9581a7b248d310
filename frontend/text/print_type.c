#include "frontend/ir/verify.h"
#include "frontend/text/printer.h"

void print_types(Printer *p, Types types) {
  for (int i = 0; i < types.count; i++)
    PRINT(p, i ? ", " : "", types.at[i]);
}

void print_result_types(Printer *p, Types types) {
  bool bare = types.count == 1 && types.at[0]->kind != TYPE_FUNCTION;
  PRINT(p, bare ? "" : "(", types, bare ? "" : ")");
}

void print_function_type(Printer *p, Types inputs, Types results) {
  PRINT(p, "(", inputs, ") -> ");
  print_result_types(p, results);
}

static void print_shaped(Printer *p, const char *keyword, const Type *type) {
  PRINT(p, keyword, is_unranked(type) ? "<*x" : "<");
  for (int i = 0; i < rank_of(type); i++) {
    bool scalable = type->scalable & dim_bit(i);
    if (type->shape.at[i] == DYNAMIC)
      PRINT(p, "?x");
    else
      PRINT(p, scalable ? "[" : "", type->shape.at[i], scalable ? "]x" : "x");
  }
  PRINT(p, type->element);
  FOR_EACH (attr, ATTRS(type->encoding, type->layout, type->memory_space))
    if (attr)
      PRINT(p, ", ", attr);
  PRINT(p, ">");
}

static void print_llvm_struct(Printer *p, const Type *type) {
  PRINT(p, "struct<");
  if (type->name)
    PRINT(p, string_attr(p->ctx, type->name), ", ");
  PRINT(p, type->flags & TYPE_PACKED ? "packed (" : "(", type->members, ")>");
}

static void print_llvm_type(Printer *p, const Type *type) {
  switch (type->kind) {
  case TYPE_LLVM_PTR:
    PRINT(p, "ptr");
    if (type->address_space)
      PRINT(p, "<", type->address_space, ">");
    break;
  case TYPE_LLVM_ARRAY: PRINT(p, "array<", type->shape, " x ", type->element, ">"); break;
  case TYPE_LLVM_STRUCT: print_llvm_struct(p, type); break;
  case TYPE_LLVM_FUNC:
    PRINT(p, "func<", type->results, type->results.count ? " (" : "void (", type->inputs);
    if (type->flags & TYPE_VARIADIC)
      PRINT(p, type->inputs.count ? ", ..." : "...");
    PRINT(p, ")>");
    break;
  default: PRINT(p, "void");
  }
}

static void spell_type(Printer *p, const Type *type) {
  bool in_llvm_type = p->in_llvm_type;
  p->in_llvm_type = false;
  switch (type->kind) {
  case TYPE_INTEGER:
    PRINT(p, type->flags == TYPE_SIGNED ? "si" : type->flags ? "ui" : "i", type->width);
    break;
  case TYPE_INDEX: PRINT(p, "index"); break;
  case TYPE_FLOAT: PRINT(p, type->format->name); break;
  case TYPE_COMPLEX: PRINT(p, "complex<", type->element, ">"); break;
  case TYPE_NONE: PRINT(p, "none"); break;
  case TYPE_VECTOR: print_shaped(p, "vector", type); break;
  case TYPE_TENSOR: print_shaped(p, "tensor", type); break;
  case TYPE_MEMREF: print_shaped(p, "memref", type); break;
  case TYPE_TUPLE: PRINT(p, "tuple<", type->members, ">"); break;
  case TYPE_FUNCTION: print_function_type(p, type->inputs, type->results); break;
  case TYPE_OPAQUE: PRINT(p, type->name); break;
  default:
    PRINT(p, in_llvm_type ? "" : "!llvm.");
    p->in_llvm_type = true;
    print_llvm_type(p, type);
  }
  p->in_llvm_type = in_llvm_type;
}

void print_type(Printer *p, const Type *type) {
  if (!p->type_texts.arena || p->in_llvm_type) {
    spell_type(p, type);
    return;
  }
  Bytes *text = map_get(&p->type_texts, type);
  if (text) {
    text_append(&p->out, text->at, text->size);
    return;
  }
  size_t start = p->out.size;
  spell_type(p, type);
  text = NEW(p->type_texts.arena, Bytes);
  text->size = p->out.size - start;
  text->at = arena_copy(p->type_texts.arena, p->out.at + start, text->size);
  map_put(&p->type_texts, type, text);
}

const char *types_text(Context *ctx, Types types) {
  Printer p = {.ctx = ctx, .out = scratch_text(ctx)};
  print_types(&p, types);
  return text_string(&p.out);
}

const char *type_text(const Type *type) { return types_text(type->ctx, TYPES(type)); }
