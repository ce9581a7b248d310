// A site is a row of the DWARF line table whose discriminator is the offset of its text. The
// runtime gets them as a plain array, so that it needs no decoder and traces survive `strip`.
#include "codegen/site_table.h"

#include <llvm-c/Core.h>

#include "codegen/elf_object.h"

// See "Line Number Information" in the DWARF 4 standard.
typedef struct __attribute__((packed)) {
  uint32_t unit_length;
  uint16_t version;
  uint32_t header_length;
  uint8_t instruction_size, operations_per_instruction, default_is_statement, line_base, line_range;
  uint8_t first_special, operand_counts[];
} LineHeader;

enum { EXTENDED = 0, COPY_ROW = 1, ADVANCE = 2, ADVANCE_LIKE_LAST_SPECIAL = 8 };
enum { SET_ADDRESS = 2, SET_DISCRIMINATOR = 4 };

typedef struct {
  Context *ctx;
  Bytes object;
  const LineHeader *header;
  const uint8_t *at;
  bool in_text;
  Site row;
  LIST(Site) sites;
} LineReader;

static uint32_t read_number(LineReader *r) {
  uint64_t number = 0;
  int shift = 0;
  do {
    number |= (uint64_t)(*r->at & 127) << shift;
    shift += 7;
  } while (*r->at++ & 128);
  return (uint32_t)number;
}

// In an object, the address is a relocation.
static void set_address(LineReader *r) {
  unsigned section = find_section(r->object, ".rela.debug_line");
  FOR_EACH (relocation, SECTION_AS(Relocations, r->object, section)) {
    if (relocation.r_offset != (size_t)(r->at - (const uint8_t *)r->header))
      continue;
    const Elf64_Sym *symbol = &elf_symbols(r->object).at[ELF64_R_SYM(relocation.r_info)];
    r->in_text = symbol->st_shndx == find_section(r->object, ".text");
    r->row.offset = (uint32_t)(symbol->st_value + (uint64_t)relocation.r_addend);
  }
}

static void read_extended(LineReader *r) {
  uint32_t size = read_number(r);
  const uint8_t *end = r->at + size;
  uint8_t code = *r->at++;
  if (code == SET_ADDRESS)
    set_address(r);
  else if (code == SET_DISCRIMINATOR)
    r->row.text = read_number(r);
  r->at = end;
}

static void read_instruction(LineReader *r) {
  const LineHeader *h = r->header;
  uint8_t code = *r->at++, special = code == ADVANCE_LIKE_LAST_SPECIAL ? UINT8_MAX : code;
  if (code == EXTENDED)
    read_extended(r);
  else if (special >= h->first_special)
    r->row.offset += (uint32_t)((special - h->first_special) / h->line_range * h->instruction_size);
  else if (code == ADVANCE)
    r->row.offset += read_number(r) * h->instruction_size;
  else
    for (int i = 0; i < h->operand_counts[code - 1]; i++)
      read_number(r);
  if (code == COPY_ROW || code >= h->first_special) {
    if (r->in_text && r->row.text)
      PUSH(r->ctx, r->sites, r->row);
    r->row.text = 0;
  }
}

SiteTable read_sites(Context *ctx, Bytes object) {
  unsigned lines = find_section(object, ".debug_line");
  if (!lines)
    return (SiteTable){0};
  const LineHeader *header = (const void *)section_data(object, lines);
  LineReader r = {ctx, object, header, .at = &header->instruction_size + header->header_length};
  while (r.at < (const uint8_t *)header + sizeof header->unit_length + header->unit_length)
    read_instruction(&r);
  return (SiteTable){.count = r.sites.count,
                     .sites = r.sites.at,
                     .texts = section_data(object, find_section(object, SITE_TEXT_SECTION))};
}

static LLVMValueRef add_constant(LLVMModuleRef module, const char *name, LLVMValueRef contents) {
  LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(contents), name);
  LLVMSetInitializer(global, contents);
  LLVMSetGlobalConstant(global, true);
  LLVMSetLinkage(global, *name ? LLVMExternalLinkage : LLVMPrivateLinkage);
  LLVMSetAlignment(global, _Alignof(SiteTable));
  return global;
}

static LLVMValueRef add_bytes(LLVMModuleRef module, const void *data, size_t size) {
  return add_constant(module, "",
                      LLVMConstStringInContext2(LLVMGetModuleContext(module), data, size, true));
}

Bytes site_tables_object(Context *ctx, Objects objects, const Machine *machine) {
  LLVMContextRef llvm = LLVMContextCreate();
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("sites", llvm);
  LLVMSetTarget(module, LLVMGetTargetMachineTriple(machine->llvm));
  LLVMTypeRef byte = LLVMInt8TypeInContext(llvm), word = LLVMInt64TypeInContext(llvm);
  LIST(LLVMValueRef) fields = {0};
  FOR_EACH (object, objects) {
    SiteTable table = read_sites(ctx, object);
    const Elf64_Sym *anchor = text_anchor(object);
    if (!anchor || !table.count)
      continue;
    LLVMValueRef back = LLVMConstInt(word, -anchor->st_value, true);
    LLVMValueRef symbol = LLVMAddGlobal(module, byte, elf_name(object, anchor->st_name));
    PUSH(ctx, fields, LLVMConstGEP2(byte, symbol, &back, 1));
    PUSH(ctx, fields, LLVMConstInt(word, (uint64_t)table.count, false));
    PUSH(ctx, fields, add_bytes(module, table.sites, sizeof(Site) * (size_t)table.count));
    PUSH(ctx, fields,
         add_bytes(module, table.texts,
                   sections_of(object).at[find_section(object, SITE_TEXT_SECTION)].sh_size));
  }
  PUSH(ctx, fields, LLVMConstNull(LLVMArrayType2(byte, sizeof(SiteTable))));
  add_constant(module, "mlirc_site_tables",
               LLVMConstStructInContext(llvm, fields.at, (unsigned)fields.count, true));
  return emit_code(ctx, module, machine, FORMAT_OBJECT);
}
