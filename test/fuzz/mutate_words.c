// Changed bytes seldom get past a parser, so most mutations change whole words and lines.
#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "test/fuzz/fuzzer.h"

enum { TRIES = 64, LONGEST_PIECE = 1024 };

typedef struct {
  const char *at;
  size_t size;
} Piece;

typedef struct {
  char *text;
  size_t size, room;
  unsigned seed;
} Mutation;

typedef enum { PUNCTUATION, NUMBER, VALUE_NAME, OP_NAME, ELEMENT_TYPE, KEYWORD } WordKind;

static size_t below(Mutation *m, size_t limit) { return (size_t)rand_r(&m->seed) % limit; }

static bool is_in_word(char c) { return isalnum((unsigned char)c) || (c && strchr("%_.?", c)); }

// The `x` of a shape divides words.
static bool divides(const Mutation *m, size_t i) {
  return !is_in_word(m->text[i]) ||
         (m->text[i] == 'x' && i && m->text[i - 1] && strchr("0123456789?", m->text[i - 1]));
}

static bool ends_line(const Mutation *m, size_t i) { return m->text[i] == '\n'; }

static Piece random_piece(Mutation *m, bool (*is_border)(const Mutation *, size_t)) {
  size_t begin = below(m, m->size), end = begin;
  while (begin && !is_border(m, begin - 1))
    begin--;
  while (end < m->size && !is_border(m, end))
    end++;
  return (Piece){m->text + begin, end - begin};
}

static WordKind kind_of(Piece word) {
  if (!word.size)
    return PUNCTUATION;
  if (isdigit((unsigned char)*word.at) || *word.at == '?')
    return NUMBER;
  if (*word.at == '%')
    return VALUE_NAME;
  if (memchr(word.at, '.', word.size))
    return OP_NAME;
  return strchr("if", *word.at) && word.size < 6 ? ELEMENT_TYPE : KEYWORD;
}

static Piece one_of(Mutation *m, const char *words) {
  Mutation list = {(char *)words, strlen(words), .seed = (unsigned)rand_r(&m->seed)};
  return random_piece(&list, ends_line);
}

static Piece word_like(Mutation *m, Piece word) {
  WordKind kind = kind_of(word);
  if (kind == NUMBER && below(m, 4))
    return one_of(m, "0\n0\n1\n1\n2\n3\n?\n?\n-1\n64\n65\n1000\n65536\n2147483647\n4294967296\n"
                     "9223372036854775807\n-9223372036854775808");
  if (kind == ELEMENT_TYPE && below(m, 4))
    return one_of(m, "i0\ni1\ni4\ni8\ni32\ni64\ni65\nui8\nsi16\nindex\nf16\nbf16\nf32\nf64\nf80\n"
                     "f8E5M2\ncomplex<f32>\nvector<3xf32>\nmemref<?xf32>\ntensor<2xi8>\n!llvm.ptr");
  Piece other = word;
  for (int i = 0; i < TRIES && (kind_of(other) != kind || other.at == word.at); i++)
    other = random_piece(m, divides);
  return other;
}

static void replace(Mutation *m, Piece old, Piece with) {
  char *at = (char *)old.at;
  if (m->size - old.size + with.size > m->room)
    return;
  memmove(at + with.size, at + old.size, (size_t)(m->text + m->size - at) - old.size);
  memcpy(at, with.at, with.size);
  m->size += with.size - old.size;
}

static Piece kept_in(char copy[LONGEST_PIECE], Piece piece) {
  size_t size = piece.size < LONGEST_PIECE ? piece.size : LONGEST_PIECE;
  return (Piece){memcpy(copy, piece.at, size), size};
}

// A size or a type that changes in all places at once leaves the program valid.
static void replace_everywhere(Mutation *m, Piece word, Piece with) {
  for (size_t i = 0; word.size && i + word.size < m->size; i++) {
    if (!memcmp(m->text + i, word.at, word.size) && (!i || divides(m, i - 1)) &&
        divides(m, i + word.size)) {
      replace(m, (Piece){m->text + i, word.size}, with);
      i += with.size;
    }
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  Mutation m = {(char *)data, size, room, seed};
  if (!size || !below(&m, 5))
    return LLVMFuzzerMutate(data, size, room);
  char old[LONGEST_PIECE], new[LONGEST_PIECE];
  Piece word = random_piece(&m, divides), line = random_piece(&m, ends_line);
  switch (below(&m, 8)) {
  case 0: replace(&m, line, (Piece){"", 0}); break;
  case 1: replace(&m, line, kept_in(new, random_piece(&m, ends_line))); break;
  case 2:
  case 3:
  case 4: replace(&m, word, kept_in(new, word_like(&m, word))); break;
  default: replace_everywhere(&m, kept_in(old, word), kept_in(new, word_like(&m, word)));
  }
  return m.size;
}
