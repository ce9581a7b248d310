// Older ops and types of llvm. A typed pointer becomes a plain one, and the ops that need what it
// pointed to read that from the text.
#include "frontend/text/older/rule.h"

static const Type *parse_llvm_member(Parser *p) {
  bool was_inside = p->in_llvm_type;
  p->in_llvm_type = true;
  const Type *type = parse_type(p);
  p->in_llvm_type = was_inside;
  return type;
}

static bool at_pointee(const Parser *p) {
  return at_token(p, "<") && peek(p).kind != TOKEN_INTEGER && !token_is(peek(p), "-");
}

// '<' type [',' address-space] '>'. The type is only skipped, as it may be a struct that holds
// this.
static const Type *parse_typed_pointer(Parser *p) {
  Type pointer = {.kind = TYPE_LLVM_PTR};
  p->file->has_typed_pointers = true;
  advance(p);
  if (!at_kind(p, TOKEN_WORD) && !at_kind(p, TOKEN_BANG))
    expected(p, "an address space");
  skip_term(p);
  if (consume(p, ","))
    pointer.address_space = (int)parse_integer(p);
  expect(p, ">");
  return make_type(p->ctx, pointer);
}

// '<' ['?' 'x'] size 'x' type '>'
static const Type *parse_llvm_vector(Parser *p) {
  Loc loc = here(p);
  expect(p, "<");
  Ints shape = parse_dimensions(p, NULL);
  if (!shape.count || LAST(shape) <= 0 || shape.count != 1 + (shape.at[0] == DYNAMIC))
    error_at(p->ctx, loc, "expected the one size of the vector");
  const Type *element = parse_llvm_member(p);
  if (!is_integer(element) && !is_float(element) && !is_pointer(element))
    error_at(p->ctx, loc, "a vector cannot hold %s", type_text(element));
  expect(p, ">");
  return make_type(p->ctx, (Type){.kind = TYPE_VECTOR,
                                  .shape = INTS(LAST(shape)),
                                  .scalable = shape.count > 1,
                                  .element = element});
}

const Type *parse_older_llvm_type(Parser *p, const char *mnemonic) {
  if (same_text(mnemonic, "ptr") && at_pointee(p))
    return parse_typed_pointer(p);
  return same_text(mnemonic, "vec") ? parse_llvm_vector(p) : NULL;
}

static const char *pointee(Rewrite *r, const Hole *type) {
  (void)r;
  Parser p = type->start;
  while (at_alias(&p))
    p = at_alias_definition(&p);
  if (consume(&p, "!llvm.vec")) {
    expect(&p, "<");
    parse_dimensions(&p, NULL);
  }
  if (!(consume(&p, "!llvm.ptr") || consume(&p, "ptr")) || !at_pointee(&p))
    return NULL;
  advance(&p);
  return type_text(parse_llvm_member(&p));
}

// The fields of structs were chosen by constant values, where today's op needs numbers.
static const char *gep_operands(Rewrite *r, const Hole *indices) {
  enum { LARGEST_NUMBER = (1 << 28) - 1 };
  Holes types = hole_items(hole_named(r, "$types"));
  Names kept = {0}, kept_types = NAMES(hole_text(hole_named(r, "!t")));
  int next_type = 1; // the list starts at a comma
  FOR_EACH (index, hole_items(indices)) {
    int64_t number = hole_constant(&index);
    bool is_value = at_kind(&index.start, TOKEN_VALUE);
    bool is_number = number >= 0 && number <= LARGEST_NUMBER;
    if (is_value && next_type >= types.count)
      return NULL;
    PUSH(r->ctx, kept, is_number ? format(r->ctx, "%d", (int)number) : hole_text(&index));
    if (is_value && !is_number)
      PUSH(r->ctx, kept_types, hole_text(&types.at[next_type]));
    next_type += is_value;
  }
  return format(r->ctx, "[%s] %s : (%s)", joined(r->ctx, kept), hole_text(hole_named(r, "{a}")),
                joined(r->ctx, kept_types));
}

// A flag that is not constant must be taken for the safer value, `otherwise`.
static const char *flag(const Hole *value, const char *otherwise) {
  int64_t known = hole_constant(value);
  return known == DYNAMIC ? otherwise : known ? "true" : "false";
}

static const char *flag_or_true(Rewrite *r, const Hole *value) {
  (void)r;
  return flag(value, "true");
}

static const char *flag_or_false(Rewrite *r, const Hole *value) {
  (void)r;
  return flag(value, "false");
}

static const char *no_data(Rewrite *r, const Hole *functions) {
  Names zeros = {0};
  for (int i = hole_items(functions).count; i > 0; i--)
    PUSH(r->ctx, zeros, "#llvm.zero");
  return joined(r->ctx, zeros);
}

static const RuleFunction functions[] = {
    {"pointee", pointee},           {"gep_operands", gep_operands},
    {"flag_or_true", flag_or_true}, {"flag_or_false", flag_or_false},
    {"no_data", no_data},           {0},
};

#define MEMORY_INTRINSIC(name)                                                                     \
  {"\"llvm.intr." name "\"", "( %x , %y , %n , %f ) {a} : ( !t , !u , !n , i1 )",                  \
   .replacement = "\"llvm.intr." name "\"(%x, %y, %n) <{isVolatile = @flag_or_true(%f)}> {a} "     \
                  ": (!t, !u, !n)"}
#define POISON_FLAG(name, attr)                                                                    \
  {"\"llvm.intr." name "\"", "( %x , %f ) {a} : ( !t , i1 )",                                      \
   .replacement = "\"llvm.intr." name "\"(%x) <{" attr " = @flag_or_false(%f)}> {a} : (!t)"}
#define STRUCTORS(list)                                                                            \
  {"llvm.mlir.global_" list, "{ " list " = [ $functions ] , priorities = [ $priorities ] }",       \
   .replacement = "llvm.mlir.global_" list " " list " = [$functions], "                            \
                  "priorities = [$priorities], data = [@no_data($functions)]"}

static const Rule rules[] = {
    {"llvm.load", "$front : !t ~->", "llvm.load $front : !t -> @pointee(!t)",
     .after_typed_pointer = true},
    {"llvm.store", "$front : !t ~,", "llvm.store $front : @pointee(!t), !t",
     .after_typed_pointer = true},
    {"llvm.getelementptr", "$front [ $indices ] {a} : ( !t $types ) -> !r ~,",
     "llvm.getelementptr $front@gep_operands($indices) -> !r, @pointee(!t)",
     .after_typed_pointer = true},
    {"llvm.atomicrmw", "#kind %p , $rest : !t ~,",
     "llvm.atomicrmw #kind %p, $rest : @type_of(%p), !t", .after_typed_pointer = true},
    {"llvm.cmpxchg", "%p , $rest : !t ~,", "llvm.cmpxchg %p, $rest : @type_of(%p), !t",
     .after_typed_pointer = true},
    {"llvm.call", "%f ( $args ) {a} : (",
     .replacement = "llvm.call %f($args) {a} : @type_of(%f), ("},
    {"llvm.shufflevector", "%x , %y [ $mask ] {a} : !t , !u",
     .replacement = "llvm.shufflevector %x, %y [@untyped($mask)] {a} : !t"},
    {"llvm.extractvalue", "%s [ $at ]", .replacement = "llvm.extractvalue %s[@untyped($at)]"},
    {"llvm.insertvalue", "%x , %s [ $at ]",
     .replacement = "llvm.insertvalue %x, %s[@untyped($at)]"},
    MEMORY_INTRINSIC("memcpy"),
    MEMORY_INTRINSIC("memmove"),
    MEMORY_INTRINSIC("memset"),
    POISON_FLAG("ctlz", "is_zero_poison"),
    POISON_FLAG("cttz", "is_zero_poison"),
    POISON_FLAG("abs", "is_int_min_poison"),
    STRUCTORS("ctors"),
    STRUCTORS("dtors"),
    {0},
};

const RuleSet older_llvm = {rules, functions};
