#include "frontend/support/diagnostic.h"

#include <stdio.h>
#include <stdlib.h>

// A line of constants can be megabytes long, so only this many bytes round the caret are shown.
enum { SHOWN_BEFORE = 120, SHOWN_AFTER = 80 };

static const char byte_order_mark[] = "\xEF\xBB\xBF";

static bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

static Source *source_of(const Context *ctx, Loc loc) {
  FOR_EACH (source, ctx->sources)
    if ((uintptr_t)loc.at - (uintptr_t)source->text.at <= source->text.size)
      return source;
  return NULL;
}

// Only as far as is needed, since a model's weights follow its code.
static void index_lines(Context *ctx, Source *source, const char *until) {
  const char *text = source->text.at;
  Ints *offsets = &source->line_offsets;
  if (!offsets->count)
    LIST_PUSH(&ctx->arena, *offsets, starts_with(text, byte_order_mark) ? 3 : 0);
  const char *c = MAX(text + LAST(*offsets), source->indexed);
  while (c < until && (c = memchr(c, '\n', (size_t)(until - c))))
    LIST_PUSH(&ctx->arena, *offsets, ++c - text);
  source->indexed = MAX(source->indexed, until);
}

Position locate(Context *ctx, Loc loc) {
  Source *source = source_of(ctx, loc);
  if (!source)
    return (Position){0};
  index_lines(ctx, source, loc.at);
  int low = 0, high = source->line_offsets.count;
  while (high - low > 1) {
    int middle = low + (high - low) / 2;
    if (source->line_offsets.at[middle] <= loc.at - source->text.at)
      low = middle;
    else
      high = middle;
  }
  Position position = {source, low + 1, 1, source->text.at + source->line_offsets.at[low]};
  for (const char *c = position.line_start; c < loc.at; c++)
    position.column += starts_character(*c);
  return position;
}

const char *loc_text(Context *ctx, Loc loc) {
  Position position = locate(ctx, loc);
  if (!position.source)
    return "mlirc";
  return format(ctx, "%s:%d:%d", position.source->name, position.line, position.column);
}

static void quote_line(Text *out, const char *line_start, const char *caret) {
  const char *first = caret - MIN(caret - line_start, SHOWN_BEFORE);
  while (first < caret && !starts_character(*first))
    first++;
  const char *end = caret;
  while (*end && *end != '\n' && *end != '\r' &&
         (end - caret < SHOWN_AFTER || !starts_character(*end)))
    end++;
  for (const char *c = first; c < end; c++)
    text_append(out, (unsigned char)*c < ' ' && *c != '\t' ? "?" : c, 1);
  text_append(out, "\n", 1);
  for (const char *c = first; c < caret; c++)
    if (starts_character(*c))
      text_append(out, *c == '\t' ? "\t" : " ", 1);
  text_append(out, "^\n", 2);
}

static void vreport(Context *ctx, Severity severity, Loc loc, const char *pattern,
                    va_list arguments) {
  static const char *const labels[] = {"error", "warning", "note", "remark"};
  Text out = scratch_text(ctx);
  text_format(&out, "%s: %s: ", loc_text(ctx, loc), labels[severity]);
  text_vformat(&out, pattern, arguments);
  text_append(&out, "\n", 1);
  Position position = locate(ctx, loc);
  if (position.source && severity != SEVERITY_REMARK)
    quote_line(&out, position.line_start, MAX(loc.at, position.line_start));
  fputs(text_string(&out), stderr);
}

void report(Context *ctx, Severity severity, Loc loc, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  vreport(ctx, severity, loc, pattern, arguments);
  va_end(arguments);
}

void error_at(Context *ctx, Loc loc, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  vreport(ctx, SEVERITY_ERROR, loc, pattern, arguments);
  va_end(arguments);
  longjmp(ctx->on_error, 1);
}

const char *suggestion(Context *ctx, const char *word, Names candidates) {
  const char *closest = closest_name(word, candidates);
  return closest ? format(ctx, "; did you mean '%s'?", closest) : "";
}

void internal_error(const char *file, int line, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  fprintf(stderr, "mlirc: internal error at %s:%d: ", file, line);
  vfprintf(stderr, pattern, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}
