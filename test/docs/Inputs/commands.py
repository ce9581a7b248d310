"""usage: commands.py PAGE

Prints the shell commands that a page shows, less those that need more than the tests have.
"""

import re
import sys
from pathlib import Path

LEFT_OUT = ("./dev", "./measure", "aarch64-linux-gnu-gcc", "bench/", "mlir-opt", "perf")

blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", Path(sys.argv[1]).read_text())
commands = "".join(blocks).replace("\\\n", "").splitlines()
kept = [command for command in commands if not command.startswith(LEFT_OUT)]
print("\n".join(kept))
sys.exit(not kept)
