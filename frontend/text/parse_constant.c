// Dense and sparse constants.
#include "frontend/text/parser_internal.h"

// The elements come before their type, so they are read twice: for their shape with no `bytes`,
// and then for their values.
typedef struct {
  Parser start;
  Ints shape;
  int rank; // -1 until the first element
  const Type *element;
  Text *bytes;
} Elements;

static void parse_element(Parser *p, const Elements *e) {
  if (!e->bytes && at_kind(p, TOKEN_STRING)) {
    advance(p);
    return;
  }
  bool is_pair = at_token(p, "(");
  if (e->bytes && is_pair != is_complex(e->element))
    PARSE_ERROR(p, "expected a value of %s", type_text(e->element));
  for (int part = 0; part <= is_pair; part++) {
    if (is_pair)
      expect(p, part ? "," : "(");
    Literal literal = parse_literal(p);
    if (e->bytes)
      append_literal(p, e->bytes, literal, is_pair ? e->element->element : e->element);
  }
  if (is_pair)
    expect(p, ")");
}

static void parse_nested(Parser *p, Elements *e, int depth) {
  bool is_list = at_token(p, "[");
  if (!is_list && e->rank < 0)
    e->rank = depth;
  if (depth > MAX_RANK || (e->rank >= 0 && is_list != (depth < e->rank)))
    PARSE_ERROR(p, "these elements are not all nested equally deep");
  if (!is_list) {
    parse_element(p, e);
    return;
  }
  if (depth == e->shape.count)
    PUSH(p->ctx, e->shape, DYNAMIC);
  Loc loc = here(p);
  int64_t count = 0;
  FOR_EACH_ITEM (p, "[", "]") {
    parse_nested(p, e, depth + 1);
    count++;
  }
  if (!sizes_compatible(e->shape.at[depth], count))
    error_at(p->ctx, loc, "expected %lld elements in this list, as in the ones before",
             (long long)e->shape.at[depth]);
  e->shape.at[depth] = count;
}

static Elements skim_elements(Parser *p) {
  Elements e = {.start = *p, .rank = -1};
  if (!at_token(p, ">"))
    parse_nested(p, &e, 0);
  return e;
}

// In hex, i1 elements are packed eight to a byte.
static Bytes unpack_bits(Context *ctx, Bytes packed, int64_t count) {
  Text bytes = scratch_text(ctx);
  bool splat = packed.size == 1 && (!packed.at[0] || packed.at[0] == (char)0xFF);
  if (!splat && packed.size != (size_t)(count + 7) / 8)
    return text_bytes(&bytes);
  for (int64_t i = 0; i < (splat ? 1 : count); i++)
    *text_extend(&bytes, 1) = (char)(packed.at[i / 8] >> i % 8 & 1);
  return text_bytes(&bytes);
}

static void require_shape(const Elements *e, const Type *type) {
  if (e->shape.count && !SAME_LIST(e->shape, type->shape))
    PARSE_ERROR(&e->start, "these elements have the shape of %s, not of %s",
                type_text(with_shape(type, e->shape)), type_text(type));
}

static const Attr *read_elements(Elements e, const Type *type) {
  Parser p = e.start;
  Bytes bytes = {"", 0};
  require_shape(&e, type);
  if (!is_number_or_complex(type->element))
    PARSE_ERROR(&p, "expected a constant of numbers, but the type is %s", type_text(type));
  if (at_kind(&p, TOKEN_STRING)) {
    bytes = decode_hex(&p, p.token, 0);
    bytes = is_bool(type->element) ? unpack_bits(p.ctx, bytes, element_count(type)) : bytes;
  } else if (!at_token(&p, ">")) {
    Text text = scratch_text(p.ctx);
    e.element = type->element;
    e.bytes = &text;
    parse_nested(&p, &e, 0);
    bytes = text_bytes(&text);
  }
  int64_t size = (int64_t)attr_element_size(type->element), found = (int64_t)bytes.size;
  if (found != size && found != size_multiply(size, element_count(type)))
    PARSE_ERROR(&e.start, "this is not the right number of elements for %s", type_text(type));
  return dense_attr(type, bytes);
}

static const Type *parse_type_after(Parser *p, const Type *type, Loc start) {
  expect(p, ">");
  if (!type) {
    expect(p, ":");
    type = parse_type(p);
  }
  if (!is_shaped(type) || !has_static_shape(type) || element_count(type) == DYNAMIC)
    error_at(p->ctx, start, "expected a type with a static shape, but found %s", type_text(type));
  return type;
}

const Type *parse_constant_type(Parser *p, const Type *type) {
  return parse_type_after(p, type, here(p));
}

// Nothing computes with strings, so they stay text.
static const Attr *read_strings(Elements e, const Type *type) {
  require_shape(&e, type);
  Text text = scratch_text(type->ctx);
  for (Parser *p = &e.start; !at_token(p, ">"); advance(p)) {
    if (!at_kind(p, TOKEN_STRING) && !at_kind(p, TOKEN_PUNCTUATION))
      expected(p, "a string");
    text_format(&text, "%.*s%s", (int)p->token.size, p->token.at, at_token(p, ",") ? " " : "");
  }
  return opaque_attr(type->ctx, format(type->ctx, "dense<%s>", text_string(&text)), type);
}

// '<' elements '>' ':' type
const Attr *parse_dense(Parser *p, const Type *type) {
  Loc loc = here(p);
  expect(p, "<");
  Elements elements = skim_elements(p);
  type = parse_type_after(p, type, loc);
  return is_number_or_complex(type->element) ? read_elements(elements, type)
                                             : read_strings(elements, type);
}

// '<' [coordinates ',' values] '>' ':' type
const Attr *parse_sparse(Parser *p, const Type *type) {
  Loc loc = here(p);
  expect(p, "<");
  bool empty = at_token(p, ">");
  Elements where = skim_elements(p);
  if (!empty)
    expect(p, ",");
  Elements what = skim_elements(p);
  type = parse_type_after(p, type, loc);
  int64_t count = where.shape.count ? where.shape.at[0] : !empty, rank = rank_of(type);
  Ints shape = where.shape.count == 1 && rank == 1 ? INTS(count) : INTS(count, rank);
  const Attr *coordinates = read_elements(where, tensor_type(shape, integer_type(p->ctx, 64)));
  const Attr *values = read_elements(what, tensor_type(INTS(count), type->element));
  for (int64_t i = 0; i < count * rank; i++)
    if ((uint64_t)peek_element(coordinates, i).integer >= (uint64_t)type->shape.at[i % rank])
      error_at(p->ctx, loc, "entry %lld lies outside %s", (long long)(i / rank), type_text(type));
  return sparse_attr(type, coordinates, values, loc);
}

// '<' type [':' number, ...] '>'
const Attr *parse_dense_array(Parser *p) {
  expect(p, "<");
  Loc loc = here(p);
  Attr array = {.kind = ATTR_DENSE_ARRAY, .type = parse_type(p)};
  bool whole_bytes = array.type->width % 8 == 0 || is_bool(array.type);
  if (!(is_integer(array.type) || is_float(array.type)) || !whole_bytes || array.type->width > 64)
    error_at(p->ctx, loc, "an array cannot hold %s", type_text(array.type));
  for (bool more = consume(p, ":"); more; more = consume(p, ",")) {
    const Attr *number = parse_attr_of_type(p, array.type);
    bool is_signed = is_integer(array.type) && !is_bool(array.type);
    PUSH(p->ctx, array.ints, is_signed ? number->integer : (int64_t)unsigned_value(number));
  }
  expect(p, ">");
  return make_attr(p->ctx, array);
}
