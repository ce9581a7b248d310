#include "driver/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/replace_file.h"

_Noreturn static void file_error(Context *ctx, const char *action, const char *path) {
  error_at(ctx, NO_LOC, "cannot %s '%s': %s", action, path, strerror(errno));
}

// The zero byte after the text comes from a second mapping, under that of the file.
static const char *map_file(int file, size_t size) {
  char *at = mmap(NULL, size + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return at == MAP_FAILED ? at : mmap(at, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0);
}

static Source load_file(Context *ctx, const char *path) {
  enum { PIPE_CHUNK = 1 << 16, SMALLEST_MAPPED = 1 << 20 };
  bool is_stdin = same_text(path, "-");
  int file = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (file < 0 || fstat(file, &status))
    file_error(ctx, "open", path);
  size_t size = (size_t)status.st_size;
  const char *mapped = !is_stdin && size >= SMALLEST_MAPPED ? map_file(file, size) : MAP_FAILED;
  if (mapped != MAP_FAILED) {
    close(file);
    return (Source){.text = {mapped, size}, .is_mapped = true};
  }
  Text text = {.arena = &ctx->arena};
  for (size_t room = size + PIPE_CHUNK;; room = PIPE_CHUNK / 2) {
    ssize_t got = read(file, text_extend(&text, room), room);
    if (got < 0)
      file_error(ctx, "read", path);
    text.size -= room - (size_t)got;
    if (!got)
      break;
  }
  if (!is_stdin)
    close(file);
  return (Source){.text = text_bytes(&text)};
}

Bytes read_file(Context *ctx, const char *path) { return load_file(ctx, path).text; }

void read_source(Context *ctx, const char *path, const char *name) {
  Source file = load_file(ctx, path);
  add_source(ctx, name, file.text)->is_mapped = file.is_mapped;
}

static void write_bytes(FILE *stream, const void *contents) {
  const Bytes *bytes = contents;
  fwrite(bytes->at, 1, bytes->size, stream);
}

// Taking the room at once is faster for the file system, now and at the rename.
static void write_and_discard(FILE *stream, const void *pieces) {
  size_t total = 0;
  FOR_EACH (piece, *(const FilePieces *)pieces)
    total += piece.size;
  fallocate(fileno(stream), FALLOC_FL_KEEP_SIZE, 0, (off_t)total);
  FOR_EACH (piece, *(const FilePieces *)pieces) {
    fwrite(piece.at, 1, piece.size, stream);
    discard_pages((char *)piece.at, piece.size);
  }
}

static void replace_file(Context *ctx, const char *path, bool executable,
                         void (*write)(FILE *, const void *), const void *contents) {
  if (!mlirc_replace_file(path, executable, write, contents))
    file_error(ctx, "write", path);
}

void stream_output(Context *ctx, const char *path, void (*write)(FILE *, const void *),
                   const void *contents) {
  replace_file(ctx, path, false, write, contents);
}

void write_and_discard_program(Context *ctx, const char *path, FilePieces contents) {
  replace_file(ctx, path, true, write_and_discard, &contents);
}

void write_output(Context *ctx, const char *path, Bytes contents, bool executable) {
  replace_file(ctx, path, executable, write_bytes, &contents);
}

int append_to(int file, Bytes contents) {
  for (ssize_t written; contents.size; contents.at += written, contents.size -= (size_t)written)
    if ((written = write(file, contents.at, contents.size)) < 0)
      return -1;
  return file;
}

int memory_file(Bytes contents) { return append_to(memfd_create("mlirc", 0), contents); }

const char *path_of_memory_file(Context *ctx, int file) {
  if (file < 0)
    file_error(ctx, "make", "a file in memory");
  return format(ctx, "/proc/self/fd/%d", file);
}
