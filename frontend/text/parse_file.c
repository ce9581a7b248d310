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

void forget_text(const Parser *p, Bytes text) {
  const Source *source = p->file->source;
  if (source->is_mapped && (uintptr_t)text.at - (uintptr_t)source->text.at < source->text.size)
    discard_pages((char *)text.at, text.size);
}

void forget_text_so_far(const Parser *p) {
  enum { STEP = 1 << 20 };
  const char **resident = &p->file->resident;
  if (p->splice || p->token.at - *resident < STEP)
    return;
  forget_text(p, (Bytes){*resident, (size_t)(p->token.at - *resident)});
  *resident = p->token.at;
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

// The file's arenas must go even if an error unwinds past them.
static void parse_file(Parser *p, Block *body) {
  Context *ctx = p->ctx;
  jmp_buf outer;
  memcpy(outer, ctx->on_error, sizeof outer);
  volatile bool failed = false;
  if (setjmp(ctx->on_error))
    failed = true;
  else
    parse_top_level(p, body);
  memcpy(ctx->on_error, outer, sizeof outer);
  arena_clear(&p->file->arena);
  arena_clear(&p->file->scopes);
  if (failed)
    longjmp(ctx->on_error, 1);
}

Op *parse_source(Context *ctx, const Source *source) {
  require_text(ctx, source->text);
  ParsedFile *file = NEW(&ctx->scratch, ParsedFile);
  file->source = source;
  file->kept_aliases.arena = &ctx->arena;
  file->resident = source->text.at;
  file->aliases = file->blobs = file->notes = file->types = file->spellings =
      (Map){.arena = &file->arena};
  Parser p = {ctx, file, .end = source->text.at + source->text.size};
  Op *module = op_create(ctx, OP_BUILTIN_MODULE, (OpParts){.loc = {.at = source->text.at}});
  Block *body = region_add_block(module->regions.at[0], block_create(ctx, NO_TYPES));
  resume_at(&p, source->text.at);
  parse_file(&p, body);
  FOR_EACH (known, ctx->sources)
    if (known == source && file->uses_kept_aliases)
      known->kept_aliases = text_bytes(&file->kept_aliases);
  upgrade_symbols(module);
  if (file->has_schedule)
    drop_transform_modules(module);
  if (!body->first || body->first != body->last || body->first->code != OP_BUILTIN_MODULE)
    return module;
  module = body->first;
  op_insert(module, NULL, NULL);
  return module;
}
