// The top level of a file.
#include "frontend/text/older/older.h"

static bool begins(Bytes text, const char *mark, size_t size) {
  return text.size >= size && !memcmp(text.at, mark, size);
}

static void require_text(Context *ctx, Bytes text) {
  Loc start = {.at = text.at};
  if (begins(text, "ML\xEFR", 4))
    error_at(ctx, start,
             "this is MLIR bytecode, and mlirc reads text; convert it with upstream's "
             "'mlir-opt FILE -o FILE.mlir'");
  bool has_mark = begins(text, "\xFF\xFE", 2) || begins(text, "\xFE\xFF", 2);
  if (has_mark || (text.size >= 4 && !text.at[0] != !text.at[1] && !text.at[0] == !text.at[2] &&
                   !text.at[1] == !text.at[3]))
    error_at(ctx, start, "this file is in UTF-16; save it as UTF-8");
}

// file := (op | alias | resources)*
static void parse_top_level(Parser *p, Block *body) {
  open_scope(p, true);
  while (!at_kind(p, TOKEN_END)) {
    if (at_kind(p, TOKEN_HASH) || at_kind(p, TOKEN_BANG))
      parse_alias_definition(p);
    else if (at_token(p, "{-#"))
      parse_resource_section(p);
    else
      parse_op(p, body);
  }
  close_scope(p);
  check_location_aliases(p);
}

Op *parse_source(Context *ctx, const Source *source) {
  require_text(ctx, source->text);
  ParsedFile *file = &(ParsedFile){.source = source, .arena = &ctx->scratch};
  file->aliases.arena = file->blobs.arena = file->notes.arena = file->spellings.arena = file->arena;
  Parser p = {ctx, file, .end = source->text.at + source->text.size};
  Op *module = op_create(ctx, OP_BUILTIN_MODULE, (OpParts){.loc = {.at = source->text.at}});
  Block *body = region_add_block(module->regions.at[0], block_create(ctx, NO_TYPES));
  resume_at(&p, source->text.at);
  parse_top_level(&p, body);
  upgrade_symbols(module);
  if (file->has_schedule)
    drop_transform_modules(module);
  if (!body->first || body->first != body->last || body->first->code != OP_BUILTIN_MODULE)
    return module;
  module = body->first;
  op_insert(module, NULL, NULL);
  return module;
}
