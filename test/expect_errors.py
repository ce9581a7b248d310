"""usage: expect_errors.py FILE [MLIRC-ARGUMENT...]

Gives each part of FILE, between `// -----` lines, to mlirc (`opt` by default). It must exit with
status 1, and its error must be on the line that ends in `// error: TEXT`, and contain TEXT.
"""

import re
import subprocess
import sys
from pathlib import Path

arguments = sys.argv[2:] or ["opt"]
failures = 0
first_line = 1
for part in Path(sys.argv[1]).read_text().split("// -----\n"):
    wanted = re.search(r"// error: (.*)", part)
    line = part.count("\n", 0, wanted.start()) + 1
    done = subprocess.run(["mlirc", *arguments, "-"], input=part, capture_output=True, text=True)
    found = re.search(r":(\d+):\d+: error: (.*)", done.stderr)
    if done.returncode != 1 or not found or int(found[1]) != line or wanted[1] not in found[2]:
        failures += 1
        print(f"line {first_line + line - 1}: wanted '{wanted[1]}', got status {done.returncode}")
        print(done.stderr)
    first_line += part.count("\n") + 1
sys.exit(failures > 0)
