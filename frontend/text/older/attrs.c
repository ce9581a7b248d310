// Older attributes, layouts and sparse encodings.
#include "frontend/ir/layout.h"
#include "frontend/text/older/older.h"
#include "frontend/text/printer.h"

static void splice_text(Parser *p, const char *text, Loc loc) {
  splice(p, (Bytes){text, strlen(text)}, loc);
}

static Printer text_printer(Context *ctx) { return (Printer){ctx, .out = scratch_text(ctx)}; }

// `[:i64 1, 2]`
static void upgrade_dense_array(Parser *p) {
  Loc loc = here(p);
  Printer out = text_printer(p->ctx);
  advance(p);
  advance(p);
  const Type *element = parse_type(p);
  PRINT(&out, "array<", element);
  for (const char *separator = ": "; !consume(p, "]"); separator = ", ") {
    if (*separator == ',')
      expect(p, ",");
    PRINT(&out, separator);
    print_attr_without_type(&out, parse_attr_of_type(p, element));
  }
  PRINT(&out, ">");
  splice(p, text_bytes(&out.out), loc);
}

void upgrade_attr(Parser *p) {
  if (at_token(p, "[") && token_is(peek(p), ":")) {
    upgrade_dense_array(p);
  } else if (at_token(p, "opaque") && token_is(peek(p), "<")) {
    Loc loc = here(p);
    skip_term(p);
    splice_text(p, "dense_resource<__elided__>", loc);
  }
}

const char *renamed_attr(const char *name) {
  static const struct {
    const char *old, *today;
  } renames[] = {
      {"linalg.inplaceable", "bufferization.writable"},
      {"linalg.buffer_layout", "bufferization.buffer_layout"},
      {"bufferization.escape", NULL},
  };
  for (int i = 0; i < COUNT_OF(renames); i++)
    if (same_text(renames[i].old, name))
      return renames[i].today;
  return name;
}

// Reductions of vectors dropped NaN, and the others kept it.
const EnumCase *find_older_enum_case(const EnumInfo *enumeration, const char *name) {
  if (!same_text(name, "maxf") && !same_text(name, "minf"))
    return NULL;
  bool is_max = name[1] == 'a';
  if (enumeration->mnemonic && starts_with(enumeration->mnemonic, "vector."))
    return find_enum_case(enumeration, is_max ? "maxnumf" : "minnumf");
  return find_enum_case(enumeration, is_max ? "maximumf" : "minimumf");
}

// ---- The generic form

static const Attr *enum_of_string(const EnumInfo *enumeration, const Attr *attr) {
  if (attr->kind != ATTR_STRING)
    return attr;
  const EnumCase *found = find_enum_case(enumeration, attr->bytes.at);
  found = found ? found : find_older_enum_case(enumeration, attr->bytes.at);
  return found ? enum_attr(attr->ctx, enumeration, found->value) : attr;
}

// Up to 15, lists of integers were arrays of attributes, and a dynamic size was -1.
static const Attr *dense_array_of(const AttrSlot *slot, const Attr *list) {
  Ints values = {0};
  bool is_size = strstr(slot->name, "sizes") && starts_with(slot->name, "static_");
  FOR_EACH (element, list->elements) {
    if (element->kind != ATTR_INTEGER)
      return list;
    PUSH(list->ctx, values, is_size && element->integer == -1 ? DYNAMIC : element->integer);
  }
  return (same_text(slot->class->type, "i32") ? i32_array_attr : i64_array_attr)(list->ctx, values);
}

static const Attr *upgraded_value(const AttrSlot *slot, const Attr *attr) {
  if (!slot->class)
    return slot->enumeration->mnemonic ? enum_of_string(slot->enumeration, attr) : attr;
  if (attr->kind != ATTR_ARRAY)
    return attr;
  if (slot->class->kind == ATTR_DENSE_ARRAY && !same_text(slot->class->type, "i1"))
    return dense_array_of(slot, attr);
  if (!slot->enumeration)
    return attr;
  Attrs cases = {0};
  FOR_EACH (element, attr->elements)
    PUSH(attr->ctx, cases, enum_of_string(slot->enumeration, element));
  return array_attr(attr->ctx, cases);
}

void upgrade_generic_attrs(Parser *p, OpParse *op) {
  static const struct {
    OpCode code;
    const char *old, *today;
  } renames[] = {
      {OP_FUNC_FUNC, "type", "function_type"},
      {OP_LLVM_FUNC, "type", "function_type"},
      {OP_VECTOR_EXTRACT, "position", "static_position"},
      {OP_VECTOR_INSERT, "position", "static_position"},
      {OP_VECTOR_TRANSPOSE, "transp", "permutation"},
  };
  for (int i = 0; i < op->attrs.count; i++) {
    NamedAttr *attr = &op->attrs.at[i];
    for (int j = 0; j < COUNT_OF(renames); j++)
      if (renames[j].code == op->schema->info->code && same_text(renames[j].old, attr->name) &&
          !find_attr(op->attrs, renames[j].today))
        attr->name = intern(p->ctx, renames[j].today);
    const AttrSlot *slot = find_attr_slot(op->schema, attr->name);
    if (slot)
      attr->value = upgraded_value(slot, attr->value);
  }
}

// ---- Layouts. `offset:` and `strides:` were short for an affine map, and programs use both for
// one type. So each set of strides is noted with the layout that it was first written as.

static const Attr *first_spelling(Parser *p, Strides strides, const Attr *map, bool *was_older) {
  const Attr *strided = make_attr(
      p->ctx, (Attr){.kind = ATTR_STRIDED, .ints = strides.strides, .integer = strides.offset});
  const Attr *first = map_get(&p->file->notes, strided);
  if (!first)
    map_put(&p->file->notes, strided, (void *)(first = map ? map : strided));
  *was_older = first == strided;
  return first;
}

const Attr *agreed_layout(Parser *p, const Type *memref, const Attr *map) {
  Strides strides;
  bool was_older;
  if (!find_strides(with_layout(make_type(p->ctx, *memref), map), &strides))
    return map;
  const Attr *first = first_spelling(p, strides, map, &was_older);
  return was_older ? first : map;
}

const Attr *parse_older_layout(Parser *p) {
  if (!consume(p, "offset"))
    return NULL;
  p->file->is_before_16 = true;
  expect(p, ":");
  Strides layout = {.offset = parse_stride(p)};
  FOR_EACH (word, NAMES(",", "strides", ":"))
    expect(p, word);
  FOR_EACH_ITEM (p, "[", "]")
    PUSH(p->ctx, layout.strides, parse_stride(p));
  if (!layout.offset && (!layout.strides.count || SAME_LIST(layout.strides, INTS(1))))
    return identity_map(p->ctx, layout.strides.count);
  bool was_older;
  return first_spelling(p, layout, NULL, &was_older);
}
