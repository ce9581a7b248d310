#include "codegen/large_constants.h"

#include "codegen/elf_object.h"
#include "lower/heat/heat.h"

#define SECTION_NAME ".mlirc.constants"

enum { SECTION_DATA = 1, SECTION_SYMBOLS, SECTION_NAMES, SECTION_COUNT };
enum { LARGEST_PAGE = 64 << 10 };

typedef struct {
  FilePieces pieces;
  size_t size;
  LIST(Elf64_Sym) symbols;
  Text names;
} Contents;

const char *shared_name(const Op *symbol) {
  const char *name = symbol_name(symbol);
  return strchr(name, '.') ? name : format(symbol->ctx, "%s.local", name);
}

static size_t aligned(size_t size, size_t alignment) { return (size + alignment - 1) & -alignment; }

static Bytes zeros(size_t size) {
  static char page[LARGEST_PAGE];
  return (Bytes){page, size};
}

static Bytes bytes_of(const Op *global) { return op_attr(global, "initial_value")->bytes; }

Map constant_addresses(const Op *module) {
  Context *ctx = module->ctx;
  Map addresses = scratch_map(ctx);
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (part_of(op) != DATA_PART)
      continue;
    Bytes data = bytes_of(op);
    if ((uintptr_t)data.at % DATA_ALIGNMENT)
      data.at = memcpy(arena_alloc_aligned(&ctx->arena, data.size), data.at, data.size);
    map_put(&addresses, intern(ctx, shared_name(op)), (void *)data.at);
  }
  return addresses;
}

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
    Bytes data = bytes_of(op);
    if (!map_get(&offsets, data.at)) {
      map_put(&offsets, data.at, arena_copy(&ctx->scratch, &contents.size, sizeof contents.size));
      PUSH(ctx, contents.pieces, data);
      PUSH(ctx, contents.pieces, zeros(-data.size % DATA_ALIGNMENT));
      contents.size += aligned(data.size, DATA_ALIGNMENT);
    }
    PUSH(ctx, contents.symbols,
         (Elf64_Sym){add_name(&contents, shared_name(op)), ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                     STV_HIDDEN, SECTION_DATA, *(size_t *)map_get(&offsets, data.at), data.size});
  }
  return contents;
}

// The object is an ELF header, perhaps the bytes, a symbol table, its names, and section headers.
void add_constants_object(const Op *module, Objects *objects, bool is_hollow) {
  Contents contents = lay_out(module);
  if (!contents.size)
    return;
  Elf64_Shdr sections[SECTION_COUNT] = {0};
  sections[SECTION_DATA] =
      (Elf64_Shdr){add_name(&contents, SECTION_NAME), is_hollow ? SHT_NOBITS : SHT_PROGBITS,
                   SHF_ALLOC, .sh_size = contents.size, .sh_addralign = DATA_ALIGNMENT};
  sections[SECTION_SYMBOLS] = (Elf64_Shdr){
      add_name(&contents, ".symtab"), SHT_SYMTAB,   .sh_size = LIST_SIZE(contents.symbols),
      .sh_link = SECTION_NAMES,       .sh_info = 1, .sh_addralign = 8,
      .sh_entsize = sizeof(Elf64_Sym)};
  sections[SECTION_NAMES] =
      (Elf64_Shdr){add_name(&contents, ".strtab"), SHT_STRTAB, .sh_addralign = 1};
  sections[SECTION_NAMES].sh_size = contents.names.size;
  size_t size = sizeof(Elf64_Ehdr);
  for (int i = is_hollow ? SECTION_SYMBOLS : SECTION_DATA; i < SECTION_COUNT; i++) {
    sections[i].sh_offset = aligned(size, DATA_ALIGNMENT);
    size = sections[i].sh_offset + sections[i].sh_size;
  }

  Elf64_Ehdr header;
  memcpy(&header, objects->at[0].at, sizeof header);
  header.e_shoff = aligned(size, DATA_ALIGNMENT);
  header.e_shnum = SECTION_COUNT;
  header.e_shstrndx = SECTION_NAMES;
  size = header.e_shoff + sizeof sections;
  char *file = arena_alloc(&module->ctx->arena, size);
  memcpy(file, &header, sizeof header);
  char *next = file + sections[SECTION_DATA].sh_offset;
  FOR_EACH (piece, is_hollow ? (FilePieces){0} : contents.pieces)
    next = mempcpy(next, piece.at, piece.size);
  memcpy(file + sections[SECTION_SYMBOLS].sh_offset, contents.symbols.at,
         LIST_SIZE(contents.symbols));
  memcpy(file + sections[SECTION_NAMES].sh_offset, contents.names.at, contents.names.size);
  memcpy(file + header.e_shoff, sections, sizeof sections);
  LIST_PUSH(&module->ctx->arena, *objects, {file, size});
}

typedef LIST(Elf64_Phdr) Segments;

// lld ends a segment with such a section, as it does with .bss.
static Elf64_Phdr *segment_ending_with(Segments segments, const Elf64_Shdr *section) {
  for (Elf64_Phdr *segment = segments.at; segment < segments.at + segments.count; segment++)
    if (segment->p_type == PT_LOAD &&
        segment->p_vaddr + segment->p_memsz == section->sh_addr + section->sh_size)
      return segment;
  BUG("no segment ends with the large constants");
}

// What follows them in the file moves by whole pages, which keeps it fit to be mapped.
FilePieces insert_constants(const Op *module, Bytes executable) {
  Context *ctx = module->ctx;
  unsigned index = find_section(executable, SECTION_NAME);
  if (sections_of(executable).at[index].sh_type != SHT_NOBITS)
    return in_one_piece(ctx, executable);
  char *file = arena_copy(&ctx->arena, executable.at, executable.size);
  Elf64_Ehdr *header = (void *)file;
  Elf64_Shdr *sections = (void *)(file + header->e_shoff), *own = &sections[index];
  Segments segments = {(void *)(file + header->e_phoff), header->e_phnum, 0};
  Elf64_Phdr *home = segment_ending_with(segments, own);
  size_t cut = home->p_offset + home->p_filesz, added = home->p_memsz - home->p_filesz;
  size_t shift = aligned(added, LARGEST_PAGE);
  for (Elf64_Phdr *segment = segments.at; segment < segments.at + segments.count; segment++)
    segment->p_offset += segment != home && segment->p_offset >= cut ? shift : 0;
  for (int i = 0; i < header->e_shnum; i++)
    sections[i].sh_offset += sections[i].sh_offset >= cut ? shift : 0;
  header->e_shoff += shift;
  home->p_filesz = home->p_memsz;
  own->sh_type = SHT_PROGBITS;
  own->sh_offset = cut + added - own->sh_size;

  FilePieces pieces = {0};
  PUSH(ctx, pieces, {file, cut});
  PUSH(ctx, pieces, zeros(added - own->sh_size));
  APPEND(ctx, pieces, lay_out(module).pieces);
  PUSH(ctx, pieces, zeros(shift - added));
  PUSH(ctx, pieces, {file + cut, executable.size - cut});
  return pieces;
}
