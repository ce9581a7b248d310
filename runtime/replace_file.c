#include "runtime/replace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_and_close(int file, void (*write)(FILE *, const void *), const void *contents) {
  FILE *stream = file < 0 ? NULL : fdopen(file, "w");
  if (!stream)
    return false;
  write(stream, contents);
  bool failed = ferror(stream);
  return !fclose(stream) && !failed;
}

bool mlirc_replace_file(const char *path, bool executable, void (*write)(FILE *, const void *),
                        const void *contents) {
  struct stat status;
  if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
    return !fflush(stdout) && write_and_close(dup(STDOUT_FILENO), write, contents);
  if (!stat(path, &status) && !S_ISREG(status.st_mode))
    return write_and_close(open(path, O_WRONLY | O_CLOEXEC), write, contents);

  char real[PATH_MAX], temporary[PATH_MAX + 32];
  path = realpath(path, real) ? real : path; // a link stays a link
  snprintf(temporary, sizeof temporary, "%.*s.mlirc-%d.tmp", (int)(basename(path) - path), path,
           getpid());
  unlink(temporary); // of an earlier process that was killed
  int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
  if (write_and_close(file, write, contents) && !rename(temporary, path))
    return true;
  int cause = errno;
  unlink(temporary);
  errno = cause;
  return false;
}
