// `dense_resource<name>`, and the section at the end of a file that has its bytes:
//
//   {-# dialect_resources: { builtin: { name: "0x04000000..." } } #-}
//
// The parser looks ahead for the section, so a resource becomes a plain dense attribute.
#include "frontend/text/parser_internal.h"

// A blob starts with its alignment.
enum { HEADER_SIZE = 4 };

typedef struct {
  Token hex;
  Bytes bytes; // once decoded
} Blob;

static const char *parse_key(Parser *p) {
  const char *key = parse_word_or_string(p);
  expect(p, ":");
  return key;
}

static void parse_group(Parser *p, bool is_builtin) {
  FOR_EACH_ITEM (p, "{", "}") {
    const char *name = parse_key(p);
    if (!at_kind(p, TOKEN_STRING) && (is_builtin || !at_kind(p, TOKEN_WORD)))
      expected(p, "the resource, as a string");
    if (is_builtin)
      map_put(&p->file->blobs, name,
              arena_copy(&p->file->arena, &(Blob){.hex = p->token}, sizeof(Blob)));
    advance(p);
  }
}

// section := '{-#' (kind ':' '{' (group ':' '{' (name ':' value), ... '}'), ... '}'), ... '#-}'
void parse_resource_section(Parser *p) {
  const char *start = p->token.at, *end = map_get(&p->file->blobs, start);
  if (end) {
    resume_at(p, end);
    return;
  }
  FOR_EACH_ITEM (p, "{-#", "#-}") {
    bool of_dialects = at_token(p, "dialect_resources");
    if (!of_dialects && !at_token(p, "external_resources"))
      expected(p, "'dialect_resources' or 'external_resources'");
    parse_key(p);
    FOR_EACH_ITEM (p, "{", "}")
      parse_group(p, same_text(parse_key(p), "builtin") && of_dialects);
  }
  map_put(&p->file->blobs, start, (void *)p->previous_end);
}

static Blob *find_blob(const Parser *p, const char *name) {
  if (!p->file->has_all_blobs) {
    p->file->has_all_blobs = true;
    for (Parser ahead = *p; !at_kind(&ahead, TOKEN_END);)
      (at_token(&ahead, "{-#") ? parse_resource_section : advance)(&ahead);
  }
  return map_get(&p->file->blobs, name);
}

// '<' name '>' ':' type
const Attr *parse_dense_resource(Parser *p, const Type *type) {
  expect(p, "<");
  Loc loc = here(p);
  Token written = p->token;
  const char *name = parse_word_or_string(p);
  type = parse_constant_type(p, type);
  Blob *blob = find_blob(p, name);
  if (!blob)
    return opaque_attr(p->ctx,
                       format(p->ctx, "dense_resource<%.*s>", (int)written.size, written.at), type);
  if (!blob->bytes.at)
    blob->bytes = decode_hex(p, blob->hex, HEADER_SIZE);
  int64_t size = size_multiply(element_count(type), (int64_t)attr_element_size(type->element));
  if (!is_number_or_complex(type->element) || size != (int64_t)blob->bytes.size)
    error_at(p->ctx, loc, "the resource '%s' has %zu bytes, which is not the size of %s", name,
             blob->bytes.size, type_text(type));
  return dense_attr(type, blob->bytes);
}
