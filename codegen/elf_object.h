// Reading the ELF objects that LLVM has just written, which therefore need no checking.
#pragma once

#include <elf.h>

#include "frontend/support/list.h"

typedef LIST(const Elf64_Shdr) Sections;
typedef LIST(const Elf64_Sym) ElfSymbols;
typedef LIST(Elf64_Rela) Relocations;

static inline Sections sections_of(Bytes object) {
  const Elf64_Ehdr *header = (const void *)object.at;
  return (Sections){(const void *)(object.at + header->e_shoff), header->e_shnum, 0};
}

static inline const char *section_data(Bytes object, unsigned index) {
  return object.at + sections_of(object).at[index].sh_offset;
}

#define SECTION_AS(List, object, index)                                                            \
  ((List){(void *)section_data(object, index),                                                     \
          (int)(sections_of(object).at[index].sh_size / sizeof *(List){0}.at), 0})

// LLVM keeps the names of sections and of symbols in one table.
static inline const char *elf_name(Bytes object, Elf64_Word offset) {
  return section_data(object, ((const Elf64_Ehdr *)object.at)->e_shstrndx) + offset;
}

// The index of the first section with this name, or that of the empty section 0.
static inline unsigned find_section(Bytes object, const char *name) {
  Sections sections = sections_of(object);
  for (int i = 1; i < sections.count; i++)
    if (same_text(elf_name(object, sections.at[i].sh_name), name))
      return (unsigned)i;
  return 0;
}

static inline ElfSymbols elf_symbols(Bytes object) {
  unsigned table = find_section(object, ".symtab");
  return SECTION_AS(ElfSymbols, object, table);
}

// A symbol in `.text` that a linker can see, by which to find that section; or NULL.
static inline const Elf64_Sym *text_anchor(Bytes object) {
  unsigned text = find_section(object, ".text");
  ElfSymbols symbols = elf_symbols(object);
  for (const Elf64_Sym *symbol = symbols.at; symbol < symbols.at + symbols.count; symbol++)
    if (symbol->st_shndx == text && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL)
      return symbol;
  return NULL;
}
