// Reading the sites that `mark_sites` left in an object.
#pragma once

#include "codegen/codegen.h"
#include "runtime/program/trace.h"

// Where the texts of an object's sites are.
#define SITE_TEXT_SECTION "mlirc_site_texts"

// The table's `code` is left for the caller.
SiteTable read_sites(Context *ctx, Bytes object);

// One more object for an executable, which defines `mlirc_site_tables` for the others.
Bytes site_tables_object(Context *ctx, Objects objects, const Machine *machine);
