// The `main` of an executable that mlirc links.
#include "runtime/runtime.h"

int mlirc_entry(void);

int main(void) { return mlirc_start(mlirc_entry); }
