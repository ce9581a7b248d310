// The enumerations of the vector dialect, with upstream's numbers.
#pragma once

typedef enum {
  PUNCTUATION_NONE,
  PUNCTUATION_NEWLINE,
  PUNCTUATION_COMMA,
  PUNCTUATION_OPEN,
  PUNCTUATION_CLOSE,
} Punctuation;
