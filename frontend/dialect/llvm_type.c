#include "frontend/dialect/llvm_type.h"

#include "frontend/ir/constraint.h"
#include "frontend/ir/verify.h"

static const Type *parse_member(Parser *p) {
  Loc loc = here(p);
  const Type *type = parse_type(p);
  if (!is_llvm_type(type) || type->kind == TYPE_LLVM_VOID || type->kind == TYPE_LLVM_FUNC)
    error_at(p->ctx, loc, "%s cannot be part of an LLVM type", type_text(type));
  return type;
}

static void parse_pointer(Parser *p, Type *type) {
  enum { ADDRESS_SPACES = 1 << 24 };
  Loc loc = here(p);
  int64_t space = parse_integer(p);
  if (space < 0 || space >= ADDRESS_SPACES)
    error_at(p->ctx, loc, "expected an address space from 0 to %d", ADDRESS_SPACES - 1);
  type->address_space = (int)space;
}

static void parse_array(Parser *p, Type *type) {
  Loc loc = here(p);
  type->shape = parse_dimensions(p, NULL);
  if (type->shape.count != 1 || type->shape.at[0] == DYNAMIC)
    error_at(p->ctx, loc, "expected the one size of the array");
  type->element = parse_member(p);
}

// [name ','] ['packed'] '(' type, ... ')', or name ',' 'opaque'
static void parse_struct(Parser *p, Type *type) {
  if (at_kind(p, TOKEN_STRING)) {
    type->name = parse_word_or_string(p);
    expect(p, ",");
    if (consume(p, "opaque")) {
      const char *name = attr_text(string_attr(p->ctx, type->name));
      *type = (Type){.kind = TYPE_OPAQUE, .name = format(p->ctx, "!llvm.struct<%s, opaque>", name)};
      return;
    }
  }
  type->flags = consume(p, "packed") ? TYPE_PACKED : 0;
  FOR_EACH_ITEM (p, "(", ")")
    PUSH(p->ctx, type->members, parse_member(p));
}

// result '(' type, ... ['...'] ')'
static void parse_signature(Parser *p, Type *type) {
  const Type *result = parse_type(p);
  if (!is_llvm_type(result))
    PARSE_ERROR(p, "an LLVM function cannot return %s", type_text(result));
  if (result->kind != TYPE_LLVM_VOID)
    PUSH(p->ctx, type->results, result);
  FOR_EACH_ITEM (p, "(", ")") {
    if (consume(p, "..."))
      type->flags = TYPE_VARIADIC;
    else
      PUSH(p->ctx, type->inputs, parse_member(p));
  }
}

const Type *parse_llvm_type(Parser *p, const char *mnemonic) {
  static const struct {
    const char *mnemonic;
    TypeKind kind;
    void (*parse_inside)(Parser *p, Type *type);
  } forms[] = {
      {"ptr", TYPE_LLVM_PTR, parse_pointer},
      {"array", TYPE_LLVM_ARRAY, parse_array},
      {"struct", TYPE_LLVM_STRUCT, parse_struct},
      {"func", TYPE_LLVM_FUNC, parse_signature},
      {"void", TYPE_LLVM_VOID, NULL},
  };
  for (int i = 0; i < COUNT_OF(forms); i++) {
    if (!same_text(forms[i].mnemonic, mnemonic))
      continue;
    Type type = {.kind = forms[i].kind};
    if (forms[i].parse_inside && (type.kind != TYPE_LLVM_PTR || at_token(p, "<"))) {
      bool was_inside = p->in_llvm_type;
      p->in_llvm_type = true;
      expect(p, "<");
      forms[i].parse_inside(p, &type);
      expect(p, ">");
      p->in_llvm_type = was_inside;
    }
    return make_type(p->ctx, type);
  }
  if (find_name(NAMES("token", "metadata", "label", "ppc_fp128", "x86_amx", "target"), mnemonic) <
      0)
    return NULL;
  const char *text = format(p->ctx, "!llvm.%s%s", mnemonic, parse_opaque_body(p));
  return make_type(p->ctx, (Type){.kind = TYPE_OPAQUE, .name = text});
}
