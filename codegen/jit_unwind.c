// libunwind finds the unwind tables of shared objects by itself, but must be told about the JIT's.
// That is left until a fault, and then done for one function at a time.
#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include "codegen/jit.h"

enum { MOST_TABLES = 256 };

// A record of `.eh_frame` that describes a function.
typedef struct {
  uint32_t size;         // of what follows; 0 ends the section
  uint32_t common_part;  // 0 if the record is itself one, and has other fields
  int32_t code_distance; // from this field
  uint32_t code_size;
} FrameRecord;

static const char *tables[MOST_TABLES];
static int table_count;

// The JIT gives each `.eh_frame` to libgcc's function, which the build diverts through here.
void __real___register_frame(const char *table);
void __wrap___register_frame(const char *table) {
  if (table_count < MOST_TABLES)
    tables[table_count++] = table;
  __real___register_frame(table);
}

static void register_function(const FrameRecord *record, uintptr_t code) {
  static unw_dyn_info_t info;
  static int32_t index[2]; // where the code and the record are, from `segbase`
  if (info.start_ip)
    _U_dyn_cancel(&info);
  index[1] = (int32_t)((uintptr_t)record - code);
  info =
      (unw_dyn_info_t){.start_ip = code,
                       .end_ip = code + record->code_size,
                       .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                       .u.rti = {.segbase = code, .table_len = 1, .table_data = (uintptr_t)index}};
  _U_dyn_register(&info);
}

void register_loaded_code(uintptr_t address) {
  for (int i = 0; i < table_count; i++) {
    const FrameRecord *record;
    for (const char *at = tables[i]; (record = (const void *)at)->size;
         at += sizeof record->size + record->size) {
      uintptr_t code = (uintptr_t)&record->code_distance + (uintptr_t)record->code_distance;
      if (record->common_part && address - code < record->code_size)
        register_function(record, code);
    }
  }
}
