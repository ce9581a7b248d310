"""usage: seeds.py READER FOLDER

Fills the folder with first inputs for the fuzzer of `mlir`, `mtx`, `tns` or `npy`.
"""

import hashlib
import io
import itertools
import re
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "test/random"))


def mlir():
    """Small inputs run fastest, so each function of a test is also one by itself."""
    from generate import generate

    yield from (generate(seed)[0] for seed in range(100))
    for path in [*ROOT.glob("test/**/*.mlir"), *ROOT.glob("examples/**/*.mlir")]:
        for part in path.read_text().split("// -----"):
            part = re.sub(r"(?m)^\s*//.*\n", "", part)
            yield part
            aliases = "".join(re.findall(r"(?m)^[#!]\w+ = .*\n(?: .*\n)*(?:\}>?\n)?", part))
            for function in re.findall(r"(?ms)^func\.func [^\n]*\{\n.*?^\}\n", part):
                yield aliases + function.replace("func.func private", "func.func")


def mtx():
    yield from (path.read_text() for path in ROOT.glob("[et]*/**/*.mtx"))
    values = {"real": "-1.5e3", "integer": "7", "complex": "1.0 -2.0", "pattern": ""}
    symmetries = ["general", "symmetric", "skew-symmetric", "hermitian"]
    for (field, value), symmetry in itertools.product(values.items(), symmetries):
        yield f"%%MatrixMarket matrix coordinate {field} {symmetry}\n3 3 2\n2 1 {value}\n3 3 {value}\n"
        yield f"%%MatrixMarket matrix array {field} {symmetry}\n% a note\n2 2\n" + f"{value}\n" * 3


def tns():
    for rank in range(1, 5):
        entries = "".join(f"{f'{i} ' * rank}{i}.25\n" for i in (3, 1, 2))
        yield entries
        yield f"# extended FROSTT format\n{rank} 3\n{'4 ' * rank}\n{entries}"


def npy():
    codes = ["?", "u1", "<i8", ">i8", "<f2", ">f4", "<f8", ">f8", "<c8", ">c8", "V2"]
    shapes = [(5,), (2, 3), (0, 2), (2, 1, 3)]
    for code, shape, order, version in itertools.product(codes, shapes, "CF", [(1, 0), (2, 0)]):
        file = io.BytesIO()
        np.lib.format.write_array(file, np.zeros(shape, code, order), version)
        yield file.getvalue()


reader, folder = sys.argv[1], Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for seed in {"mlir": mlir, "mtx": mtx, "tns": tns, "npy": npy}[reader]():
    contents = seed if isinstance(seed, bytes) else seed.encode()
    # The length of a data file picks the type that it is read as.
    for padding in range(1 if reader == "mlir" else 8):
        padded = contents + b"\n" * padding
        (folder / hashlib.sha1(padded).hexdigest()).write_bytes(padded)
