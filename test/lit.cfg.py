import os
from pathlib import Path

import lit.formats

here = Path(__file__).parent
build = Path(lit_config.params["build"])
llvm = Path(lit_config.params["llvm"])

config.name = "mlirc"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = here
config.test_exec_root = build / "test"
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), str(llvm / "bin"), os.environ["PATH"]]
)
config.environment["MLIRC_VERIFY_EACH"] = "1"

# mlirc leaves its memory for the system to free, and programs report their own faults.
config.environment["ASAN_OPTIONS"] = (
    "detect_leaks=0:allocator_may_return_null=1:handle_segv=0:handle_sigfpe=0:handle_sigbus=0"
    ":use_sigaltstack=0:abort_on_error=1"
)
config.environment["UBSAN_OPTIONS"] = "abort_on_error=1:print_stacktrace=1"
if lit_config.params.get("sanitize") == "ON":
    config.available_features.add("sanitizers")

# valgrind cannot run AVX-512, so on such a host the programs run unchecked.
valgrind = "valgrind -q --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=definite"
has_avx512 = "avx512f" in Path("/proc/cpuinfo").read_text()

# The output of every way to run a program must match its CHECK lines.
ways = ["mlirc run %s", "mlirc run -O0 %s", "mlirc %s -o %t.exe && %t.exe"]
config.substitutions += [
    ("%run-every-way", " && ".join(f"({way}) | FileCheck %s" for way in ways)),
    # Both printed forms must read back as the same IR.
    (
        "%round-trip",
        "mlirc opt %s > %t.custom && mlirc opt %t.custom | diff - %t.custom && "
        "mlirc opt %s --mlir-print-op-generic | mlirc opt - | diff - %t.custom",
    ),
    # Each part between `// -----` lines must fail as its `// error:` comment says.
    ("%expect-errors", f"python3 {here}/expect_errors.py"),
    ("%valgrind", "" if has_avx512 else valgrind),
    ("%cc", lit_config.params.get("cc", "cc")),
    ("%root", str(here.parent)),
]
