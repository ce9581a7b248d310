#include "driver/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

_Noreturn static void file_error(Context *ctx, const char *action, const char *path) {
  error_at(ctx, NO_LOC, "cannot %s '%s': %s", action, path, strerror(errno));
}

const Source *read_source(Context *ctx, const char *path) {
  enum { PIPE_CHUNK = 1 << 16 };
  bool is_stdin = same_text(path, "-");
  int file = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (file < 0 || fstat(file, &status))
    file_error(ctx, "open", path);
  Text text = {.arena = &ctx->arena};
  for (size_t room = (size_t)status.st_size + PIPE_CHUNK;; room = PIPE_CHUNK / 2) {
    ssize_t got = read(file, text_extend(&text, room), room);
    if (got < 0)
      file_error(ctx, "read", path);
    text.size -= room - (size_t)got;
    if (!got)
      break;
  }
  if (!is_stdin)
    close(file);
  return add_source(ctx, is_stdin ? "<stdin>" : path, text_bytes(&text));
}

static bool write_all(int file, Bytes contents) {
  for (ssize_t written; contents.size; contents.at += written, contents.size -= (size_t)written)
    if ((written = write(file, contents.at, contents.size)) < 0)
      return false;
  return true;
}

static void replace_file(Context *ctx, const char *path, Bytes contents) {
  const char *temporary = format(ctx, "%s.%d.tmp", path, getpid());
  int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0)
    file_error(ctx, "write", path);
  if (!write_all(file, contents) || close(file) || rename(temporary, path)) {
    int cause = errno;
    unlink(temporary);
    errno = cause;
    file_error(ctx, "write", path);
  }
}

void write_output(Context *ctx, const char *path, Bytes contents) {
  struct stat status;
  if (!same_text(path, "-") && (stat(path, &status) || S_ISREG(status.st_mode)))
    replace_file(ctx, path, contents);
  else if (!write_all(same_text(path, "-") ? STDOUT_FILENO : open(path, O_WRONLY | O_CLOEXEC),
                      contents))
    file_error(ctx, "write", path);
}

const char *path_in_memory(Context *ctx, Bytes contents) {
  int file = memfd_create("mlirc", MFD_CLOEXEC);
  if (file < 0 || !write_all(file, contents))
    file_error(ctx, "make", "a file in memory");
  return format(ctx, "/proc/self/fd/%d", file);
}
