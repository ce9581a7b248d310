// The text of the llvm dialect's types.
#pragma once

#include "frontend/text/parser.h"

const Type *parse_llvm_type(Parser *p, const char *mnemonic);
