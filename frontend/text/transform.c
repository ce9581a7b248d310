// A schedule in the transform dialect tells upstream how to optimize the rest of the file. mlirc
// decides that itself, so it passes over such ops by their brackets, without knowing their syntax.
#include "frontend/text/parser_internal.h"

static bool starts_another_op(const Parser *p) {
  switch (p->token.kind) {
  case TOKEN_END:
  case TOKEN_BLOCK: return true;
  case TOKEN_WORD:
    return memchr(p->token.at, '.', p->token.size) || at_token(p, "module") || at_token(p, "func");
  case TOKEN_STRING: return token_is(peek(p), "(");
  case TOKEN_VALUE:
  case TOKEN_HASH:
  case TOKEN_BANG: return token_is(peek(p), "=");
  default: return at_token(p, "}") || at_token(p, "{-#");
  }
}

bool skip_transform_op(Parser *p) {
  if (!starts_with(p->token.at + at_kind(p, TOKEN_STRING), "transform."))
    return false;
  if (!p->file->has_schedule)
    report(p->ctx, SEVERITY_NOTE, here(p),
           "this transform schedule is skipped, since mlirc schedules for itself");
  p->file->has_schedule = true;
  do
    skip_term(p);
  while (!starts_another_op(p));
  return true;
}

void drop_transform_modules(const Op *module) {
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (op->code != OP_BUILTIN_MODULE || !op->regions.count || !op_body(op, 0))
      continue;
    drop_transform_modules(op);
    if (!op_body(op, 0)->first)
      op_erase(op);
  }
}
