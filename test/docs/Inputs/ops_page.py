"""Prints docs/ops.md from what `mlirc --list-ops` prints."""

import itertools
import sys
import textwrap

print("""# Supported ops

These are the rows of mlirc's op table, which `mlirc --list-ops` prints. [input.md](input.md) adds the
older spellings. The `storage_specifier` ops are only read, and an `llvm` intrinsic needs a target
that has it.""")
names = sorted(line.strip().split(".", 1) for line in sys.stdin)
for dialect, ops in itertools.groupby(names, lambda name: name[0]):
    print(f"\n## {dialect}\n")
    print(textwrap.fill(", ".join(f"`{op}`" for _, op in ops), 100, break_on_hyphens=False))
