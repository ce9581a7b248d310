#include "driver/libraries.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdlib.h>

typedef struct {
  const char *name;
  void *address;
} Definition;

// What is linked into mlirc but is no dynamic symbol. The build lists compiler-rt's functions.
#define BUILTIN(name) extern char builtin##name[] __asm__(#name);
#include "builtins.def"
#undef BUILTIN

static const Definition builtins[] = {
#define BUILTIN(name) {#name, builtin##name},
#include "builtins.def"
    {"atexit", (void *)atexit},
};

// A library's init hook is given an `llvm::StringMap<void *>` to add symbols to. This is its
// layout.
typedef struct {
  size_t length;
  void *address;
  char name[];
} HookEntry;

typedef struct {
  HookEntry **buckets;
  unsigned bucket_count, item_count, tombstone_count, item_size;
} HookMap;

// Loaded libraries belong to the process, and so does this.
static struct {
  LIST(void *) handles;
  Names postponed;
  HookMap hooked;
} loaded = {.hooked.item_size = sizeof(HookEntry)};

static void *load_library(const char *path) {
  void *handle = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
  if (!handle)
    return NULL;
  void (*init)(HookMap *) = dlsym(handle, "__mlir_execution_engine_init");
  void (*destroy)(void) = dlsym(handle, "__mlir_execution_engine_destroy");
  if (init && destroy) {
    init(&loaded.hooked);
    atexit(destroy);
  }
  return handle;
}

bool add_library(Context *ctx, const char *path) {
  static const char upstream[] = "libmlir_@(runner_utils|c_runner_utils|float16_utils|"
                                 "async_runtime|apfloat_wrappers).so*";
  const char *file = strchr(path, '/') ? path : intern(ctx, format(ctx, "./%s", path));
  if (fnmatch(upstream, basename(path), FNM_EXTMATCH)) {
    void *handle = load_library(file);
    if (handle)
      LIST_PUSH(&ctx->arena, loaded.handles, handle);
    return handle;
  }
  // The async runtime is the quickest to load, and so the first to try.
  Names *postponed = &loaded.postponed;
  LIST_PUSH(&ctx->arena, *postponed, file);
  if (strstr(basename(path), "async")) {
    LAST(*postponed) = postponed->at[0];
    postponed->at[0] = file;
  }
  return true;
}

// dlsym also searches what a library depends on, but glibc must not shadow a later library.
static bool is_inside_library(void *address, void *handle) {
  struct link_map *library, *owner;
  return !dlinfo(handle, RTLD_DI_LINKMAP, &library) &&
         dladdr1(address, &(Dl_info){0}, (void **)&owner, RTLD_DL_LINKMAP) && owner == library;
}

static void *find_loaded(const char *name) {
  const uintptr_t tombstone = (uintptr_t)-8;
  for (unsigned i = 0; i < loaded.hooked.bucket_count; i++) {
    const HookEntry *entry = loaded.hooked.buckets[i];
    if (entry && (uintptr_t)entry != tombstone && same_text(entry->name, name))
      return entry->address;
  }
  FOR_EACH (handle, loaded.handles) {
    void *address = dlsym(handle, name);
    if (address && is_inside_library(address, handle))
      return address;
  }
  return NULL;
}

static void *find_symbol_now(const char *name) {
  void *address = find_loaded(name);
  for (int i = 0; !address && i < COUNT_OF(builtins); i++)
    if (same_text(builtins[i].name, name))
      address = builtins[i].address;
  if (!address && starts_with(name, "_ZGV"))
    dlopen(LIBMVEC_SO, RTLD_LAZY | RTLD_GLOBAL);
  return address ? address : dlsym(RTLD_DEFAULT, name);
}

void *find_external(Context *ctx, const char *name) {
  void *address;
  while (!(address = find_symbol_now(name)) && loaded.postponed.count) {
    if (!load_library(loaded.postponed.at[0]))
      report(ctx, SEVERITY_WARNING, NO_LOC, "cannot load %s", dlerror());
    loaded.postponed = DROP(loaded.postponed, 1);
  }
  return address;
}
