#include "runtime/program/trace.h"

#include <stdio.h>
#include <string.h>

// The function's last site up to the address; in its prologue, its first.
static const char *find_site(const Frame *frame, const SiteTable *table) {
  const char *text = NULL;
  for (; table->count; table++) {
    for (const Site *site = table->sites; site < table->sites + table->count; site++) {
      uintptr_t address = table->code + site->offset;
      if (address >= frame->begin && address < frame->end && (address <= frame->address || !text))
        text = table->texts + site->text;
    }
  }
  return text;
}

void mlirc_print_trace(const Trace *trace, const SiteTable *tables) {
  const char *texts[MOST_FRAMES];
  int shown = 0, number = 0; // what is beyond the last site only started the program or a thread
  for (int i = 0; i < trace->count; i++)
    if ((texts[i] = find_site(&trace->frames[i], tables)) && *texts[i])
      shown = i + 1;
  for (int i = 0; i < shown; i++) {
    const Frame *frame = &trace->frames[i];
    if (!texts[i] && *frame->name)
      fprintf(stderr, "  #%d %s\n", number++, frame->name);
    for (const char *line = texts[i]; line && *line; line = strchr(line, '\n') + 1)
      fprintf(stderr, "  #%d %.*s\n", number++, (int)strcspn(line, "\n"), line);
    if (frame->repeats)
      fprintf(stderr, "     (and %d more like it)\n", frame->repeats);
  }
  if (shown && trace->is_cut_off)
    fputs("     (outer calls are left out)\n", stderr);
}
