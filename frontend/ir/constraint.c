#include "frontend/ir/constraint.h"

#include "frontend/ir/encoding.h"
#include "frontend/ir/layout.h"

static bool is_any(const Type *type) { return type != NULL; }
static bool is_function(const Type *type) { return type->kind == TYPE_FUNCTION; }
static bool is_ranked_tensor(const Type *type) { return is_tensor(type) && !is_unranked(type); }
static bool is_ranked_memref(const Type *type) { return is_memref(type) && !is_unranked(type); }
static bool is_vector_1d(const Type *type) { return is_vector(type) && rank_of(type) == 1; }
static bool is_vector_nd(const Type *type) { return is_vector(type) && rank_of(type) >= 1; }
static bool is_tensor_1d(const Type *type) { return is_tensor(type) && rank_of(type) == 1; }
static bool is_memref_1d(const Type *type) { return is_memref(type) && rank_of(type) == 1; }
static bool is_not_memref(const Type *type) { return !is_memref(type); }
static bool is_scalar_or_vector(const Type *type) { return !is_shaped(type) || is_vector_1d(type); }

static bool is_strided_memref(const Type *type) {
  Strides strides;
  return is_ranked_memref(type) && find_strides(type, &strides);
}

bool is_llvm_type(const Type *type) {
  switch (type->kind) {
  case TYPE_INTEGER: return is_signless(type);
  case TYPE_FLOAT: return type->format <= &float_formats[FLOAT_F128];
  case TYPE_VECTOR: return rank_of(type) == 1 && is_llvm_type(type->element);
  case TYPE_OPAQUE: return starts_with(type->name, "!llvm.");
  default: return type->kind >= TYPE_LLVM_PTR;
  }
}

#define SINGLE_TYPE(name, type)                                                                    \
  static const Type *name(Context *ctx) { return type; }
SINGLE_TYPE(i8, integer_type(ctx, 8))
SINGLE_TYPE(i16, integer_type(ctx, 16))
SINGLE_TYPE(i32, integer_type(ctx, 32))
SINGLE_TYPE(i64, integer_type(ctx, 64))
SINGLE_TYPE(f32, float_type(ctx, FLOAT_F32))
SINGLE_TYPE(f64, float_type(ctx, FLOAT_F64))

// A class that is followed by `<rule>` also constrains `element_of` the type.
static const TypeClass type_classes[] = {
    {"any", "any type", is_any, NULL},
    {"index", "index", NULL, index_type},
    {"i1", "i1", NULL, bool_type},
    {"i8", "i8", NULL, i8},
    {"i16", "i16", NULL, i16},
    {"i32", "i32", NULL, i32},
    {"i64", "i64", NULL, i64},
    {"f32", "f32", NULL, f32},
    {"f64", "f64", NULL, f64},
    {"int", "a signless integer", is_signless, NULL},
    {"anyint", "an integer", is_integer, NULL},
    {"float", "a float", is_float, NULL},
    {"complex", "a complex number", is_complex, NULL},
    {"function", "a function", is_function, NULL},
    {"like", "a scalar, vector or tensor", is_not_memref, NULL},
    {"lanes", "a scalar or 1-D vector", is_scalar_or_vector, NULL},
    {"shaped", "a vector, tensor or memref", is_shaped, NULL},
    {"vector", "a vector", is_vector, NULL},
    {"vector1d", "a 1-D vector", is_vector_1d, NULL},
    {"vectornd", "a vector of rank 1 or more", is_vector_nd, NULL},
    {"tensor", "a ranked tensor", is_ranked_tensor, NULL},
    {"tensor1d", "a 1-D tensor", is_tensor_1d, NULL},
    {"anytensor", "a tensor", is_tensor, NULL},
    {"sparse", "a sparse tensor", is_sparse, NULL},
    {"memref", "a ranked memref", is_ranked_memref, NULL},
    {"memref1d", "a 1-D memref", is_memref_1d, NULL},
    {"strided", "a memref with strides", is_strided_memref, NULL},
    {"anymemref", "a memref", is_memref, NULL},
    {"ptr", "an LLVM pointer", is_pointer, NULL},
    {"llvm", "a type that LLVM has", is_llvm_type, NULL},
};

static const Type *same(const Type *type) { return type; }
static const Type *element(const Type *type) { return type->element; }
static const Type *bools(const Type *type) { return with_element(type, bool_type(type->ctx)); }

static const Type *tensor_of(const Type *type) {
  return make_type(type->ctx, (Type){.kind = TYPE_TENSOR,
                                     .flags = type->flags & TYPE_UNRANKED,
                                     .shape = type->shape,
                                     .element = element_of(type)});
}

static const Derivation derivations[] = {
    {"same", "the type of", same},
    {"element", "the element type of", element},
    {"bools", "i1 in the shape of", bools},
    {"tensor_of", "a tensor of the shape and elements of", tensor_of},
};

static bool all_of_kind(const Attr *attr, AttrKind kind) {
  FOR_EACH (member, attr->elements)
    if (member->kind != kind)
      return false;
  return attr->kind == ATTR_ARRAY;
}

static bool is_any_attr(const Attr *attr) { return attr != NULL; }
static bool is_map_list(const Attr *attr) { return all_of_kind(attr, ATTR_AFFINE_MAP); }
static bool is_int_list(const Attr *attr) { return all_of_kind(attr, ATTR_INTEGER); }
static bool is_dict_list(const Attr *attr) { return all_of_kind(attr, ATTR_DICT); }

static bool is_typed(const Attr *attr) {
  return attr->type && attr->kind != ATTR_TYPE && attr->kind != ATTR_DENSE_ARRAY;
}

static bool is_elements(const Attr *attr) { return is_typed(attr) && is_shaped(attr->type); }

static const AttrClass attr_classes[] = {
    {"any", "an attribute", .matches = is_any_attr},
    {"typed", "a constant with a type", .matches = is_typed},
    {"elements", "a dense or sparse constant", .matches = is_elements},
    {"unit", "a unit attribute", .kind = ATTR_UNIT},
    {"bool", "true or false", ATTR_INTEGER, .type = "i1"},
    {"i8", "an i8 number", ATTR_INTEGER, .type = "i8"},
    {"i16", "an i16 number", ATTR_INTEGER, .type = "i16"},
    {"i32", "an i32 number", ATTR_INTEGER, .type = "i32"},
    {"i64", "an i64 number", ATTR_INTEGER, .type = "i64"},
    {"index", "an index number", ATTR_INTEGER, .type = "index"},
    {"string", "a string", .kind = ATTR_STRING},
    {"symbol", "a symbol", .kind = ATTR_SYMBOL},
    {"type", "a type", .kind = ATTR_TYPE},
    {"array", "an array", .kind = ATTR_ARRAY},
    {"dict", "a dictionary", .kind = ATTR_DICT},
    {"map", "an affine map", .kind = ATTR_AFFINE_MAP},
    {"set", "an affine set", .kind = ATTR_INTEGER_SET},
    {"i1array", "an array<i1>", ATTR_DENSE_ARRAY, .type = "i1"},
    {"i32array", "an array<i32>", ATTR_DENSE_ARRAY, .type = "i32"},
    {"i64array", "an array<i64>", ATTR_DENSE_ARRAY, .type = "i64"},
    {"maps", "an array of affine maps", .matches = is_map_list},
    {"ints", "an array of integers", .matches = is_int_list},
    {"dicts", "an array of dictionaries", .matches = is_dict_list},
};

#define FINDER(function, Row, table)                                                               \
  const Row *function(const char *name) {                                                          \
    for (int i = 0; i < COUNT_OF(table); i++)                                                      \
      if (same_text((table)[i].name, name))                                                        \
        return &(table)[i];                                                                        \
    return NULL;                                                                                   \
  }
FINDER(find_type_class, TypeClass, type_classes)
FINDER(find_derivation, Derivation, derivations)
FINDER(find_attr_class, AttrClass, attr_classes)

static bool in_class(const Type *type, const TypeClass *class) {
  return class->only ? type == class->only(type->ctx) : class->matches(type);
}

bool type_satisfies(const Type *type, const TypeRule *rule) {
  for (; rule; rule = rule->alternative)
    if (in_class(type, rule->class) &&
        (!rule->element || type_satisfies(element_of(type), rule->element)))
      return true;
  return false;
}

const char *describe_type_rule(Context *ctx, const TypeRule *rule) {
  const char *text = rule->class->description;
  if (rule->element)
    text = format(ctx, "%s whose element is %s", text, describe_type_rule(ctx, rule->element));
  if (rule->alternative)
    text = format(ctx, "%s or %s", text, describe_type_rule(ctx, rule->alternative));
  return text;
}

static bool is_enum_value(const Attr *attr, const EnumInfo *enumeration) {
  if (attr != enum_attr(attr->ctx, enumeration, attr->integer))
    return false;
  for (const EnumCase *known = enumeration->cases; known->name; known++)
    if (known->value == attr->integer)
      return true;
  return enumeration->is_flags;
}

bool attr_satisfies(const Attr *attr, const AttrSlot *slot) {
  const AttrClass *class = slot->class;
  if (!class)
    return is_enum_value(attr, slot->enumeration);
  if (class->matches)
    return class->matches(attr);
  FOR_EACH (member, attr->elements)
    if (slot->enumeration && !is_enum_value(member, slot->enumeration))
      return false;
  return attr->kind == class->kind &&
         (!class->type || in_class(attr->type, find_type_class(class->type)));
}

const char *describe_attr_slot(Context *ctx, const AttrSlot *slot) {
  if (!slot->enumeration)
    return slot->class->description;
  Text text = scratch_text(ctx);
  text_format(&text, slot->class ? "an array of:" : "one of:");
  for (const EnumCase *known = slot->enumeration->cases; known->name; known++)
    text_format(&text, " %s%s", known->name, known[1].name ? "," : "");
  return text_string(&text);
}
