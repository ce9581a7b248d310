#include "frontend/support/context.h"

Context *context_create(void) {
  Arena arena = {0};
  Context *ctx = NEW(&arena, Context);
  ctx->arena = arena;
  ctx->interner.arena = ctx->derived.arena = &ctx->arena;
  return ctx;
}

void context_destroy(Context *ctx) {
  Arena arena = ctx->arena;
  arena_clear(&ctx->scratch);
  arena_clear(&arena);
}

Source *add_source(Context *ctx, const char *name, Bytes text) {
  Source *source = NEW(&ctx->arena, Source);
  *source = (Source){.name = intern(ctx, name), .text = text};
  LIST_PUSH(&ctx->arena, ctx->sources, source);
  return source;
}

const char *format(Context *ctx, const char *pattern, ...) {
  Text text = scratch_text(ctx);
  va_list arguments;
  va_start(arguments, pattern);
  text_vformat(&text, pattern, arguments);
  va_end(arguments);
  return text_string(&text);
}
