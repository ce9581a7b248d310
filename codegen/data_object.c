// The file is an ELF header, .rodata, a symbol table, its names, and the section headers.
#include "codegen/data_object.h"

#include <elf.h>

#include "lower/heat/heat.h"

enum { SECTION_DATA = 1, SECTION_SYMBOLS, SECTION_NAMES, SECTION_COUNT };

typedef struct {
  LIST(Bytes) pieces; // each starts at a multiple of DATA_ALIGNMENT
  size_t size;
  LIST(Elf64_Sym) symbols;
  Text names;
} Contents;

const char *shared_name(const Op *symbol) {
  const char *name = symbol_name(symbol);
  return strchr(name, '.') ? name : format(symbol->ctx, "%s.local", name);
}

static size_t aligned(size_t size, size_t alignment) { return (size + alignment - 1) & -alignment; }

static Elf64_Word add_name(Contents *contents, const char *name) {
  size_t offset = contents->names.size;
  text_append(&contents->names, name, strlen(name) + 1);
  return (Elf64_Word)offset;
}

static Contents lay_out(const Op *module) {
  Context *ctx = module->ctx;
  Contents contents = {.names = scratch_text(ctx)};
  Map offsets = scratch_map(ctx);
  PUSH(ctx, contents.symbols, (Elf64_Sym){.st_name = add_name(&contents, "")});
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (part_of(op) != DATA_PART)
      continue;
    Bytes data = op_attr(op, "initial_value")->bytes;
    if (!map_get(&offsets, data.at)) {
      map_put(&offsets, data.at, arena_copy(&ctx->scratch, &contents.size, sizeof contents.size));
      PUSH(ctx, contents.pieces, data);
      contents.size += aligned(data.size, DATA_ALIGNMENT);
    }
    PUSH(ctx, contents.symbols,
         (Elf64_Sym){add_name(&contents, shared_name(op)), ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                     STV_HIDDEN, SECTION_DATA, *(size_t *)map_get(&offsets, data.at), data.size});
  }
  return contents;
}

Bytes data_object(const Op *module, Bytes sample) {
  Contents contents = lay_out(module);
  Elf64_Shdr sections[SECTION_COUNT] = {0};
  sections[SECTION_DATA] = (Elf64_Shdr){add_name(&contents, ".rodata"), SHT_PROGBITS, SHF_ALLOC,
                                        .sh_size = contents.size, .sh_addralign = DATA_ALIGNMENT};
  sections[SECTION_SYMBOLS] = (Elf64_Shdr){
      add_name(&contents, ".symtab"), SHT_SYMTAB,   .sh_size = LIST_SIZE(contents.symbols),
      .sh_link = SECTION_NAMES,       .sh_info = 1, .sh_addralign = 8,
      .sh_entsize = sizeof(Elf64_Sym)};
  sections[SECTION_NAMES] =
      (Elf64_Shdr){add_name(&contents, ".strtab"), SHT_STRTAB, .sh_addralign = 1};
  sections[SECTION_NAMES].sh_size = contents.names.size;
  size_t size = sizeof(Elf64_Ehdr);
  for (int i = SECTION_DATA; i < SECTION_COUNT; i++) {
    sections[i].sh_offset = aligned(size, DATA_ALIGNMENT);
    size = sections[i].sh_offset + sections[i].sh_size;
  }

  Elf64_Ehdr header;
  memcpy(&header, sample.at, sizeof header);
  header.e_shoff = aligned(size, DATA_ALIGNMENT);
  header.e_shnum = SECTION_COUNT;
  header.e_shstrndx = SECTION_NAMES;
  size = header.e_shoff + sizeof sections;
  char *file = arena_alloc(&module->ctx->arena, size),
       *next = file + sections[SECTION_DATA].sh_offset;
  memcpy(file, &header, sizeof header);
  FOR_EACH (piece, contents.pieces) {
    memcpy(next, piece.at, piece.size);
    discard_pages((char *)piece.at, piece.size);
    next += aligned(piece.size, DATA_ALIGNMENT);
  }
  memcpy(file + sections[SECTION_SYMBOLS].sh_offset, contents.symbols.at,
         LIST_SIZE(contents.symbols));
  memcpy(file + sections[SECTION_NAMES].sh_offset, contents.names.at, contents.names.size);
  memcpy(file + header.e_shoff, sections, sizeof sections);
  return (Bytes){file, size};
}
