"""Generated programs whose size grows in one direction each."""

from collections.abc import Callable

OPAQUE = """memref.global "private" @seed : memref<i32> = dense<3>
func.func private @opaque() -> i32 attributes {no_inline} {
  %global = memref.get_global @seed : memref<i32>
  %value = memref.load %global[] : memref<i32>
  return %value : i32
}
"""


def program(body: list[str], functions: str = "") -> str:
    lines = "\n  ".join(["%v0 = func.call @opaque() : () -> i32", *body, "return"])
    return f"{OPAQUE}{functions}\nfunc.func @main() {{\n  {lines}\n}}\n"


def ops(n: int) -> str:
    kinds = ["addi", "xori", "muli", "subi"]
    body = [f"%v{i + 1} = arith.{kinds[i % 4]} %v{i}, %v{i // 2} : i32" for i in range(n)]
    return program([*body, f"vector.print %v{n} : i32"])


def function(number: int, inside: str) -> str:
    return f"""func.func private @f{number}(%x: i32) -> i32 attributes {{no_inline}} {{
  %k = arith.constant {number} : i32
  %y = arith.addi %x, %k : i32
  {inside}
  return %z : i32
}}
"""


def functions(n: int) -> str:
    callees = "".join(function(i, "%z = arith.muli %y, %x : i32") for i in range(n))
    calls = [f"%v{i + 1} = func.call @f{i}(%v{i}) : (i32) -> i32" for i in range(n)]
    return program([*calls, f"vector.print %v{n} : i32"], callees)


def call_depth(n: int) -> str:
    chain = [function(i, f"%z = func.call @f{i + 1}(%y) : (i32) -> i32") for i in range(n)]
    chain.append(function(n, "%z = arith.muli %y, %x : i32"))
    body = ["%r = func.call @f0(%v0) : (i32) -> i32", "vector.print %r : i32"]
    return program(body, "".join(chain))


def blocks(n: int) -> str:
    body = ["cf.br ^b0(%v0 : i32)"]
    for i in range(n):
        body += [
            f"^b{i}(%a{i}: i32):",
            f"%s{i} = arith.addi %a{i}, %v0 : i32",
            f"%c{i} = arith.cmpi slt, %s{i}, %v0 : i32",
            f"cf.cond_br %c{i}, ^b{i + 1}(%a{i} : i32), ^b{min(i + 2, n)}(%s{i} : i32)",
        ]
    return program([*body, f"^b{n}(%r: i32):", "vector.print %r : i32"])


def print_first(tensor: str, kind: str) -> list[str]:
    return [
        "%at = arith.index_cast %v0 : i32 to index",
        f"%r = tensor.extract {tensor}[%at] : {kind}",
        "vector.print %r : i32",
    ]


def tensor_updates(n: int) -> str:
    kind = "tensor<16xi32>"
    body = [f"%i{i} = arith.constant {i} : index" for i in range(16)]
    body.append(f"%t0 = tensor.empty() : {kind}")
    for i in range(n):
        body += [
            f"%t{i + 1} = tensor.insert %v{i} into %t{i}[%i{i % 16}] : {kind}",
            f"%e{i} = tensor.extract %t{i + 1}[%i{i * 7 % 16}] : {kind}",
            f"%v{i + 1} = arith.addi %e{i}, %v0 : i32",
        ]
    return program(body + print_first(f"%t{n}", kind))


def linalg_ops(n: int) -> str:
    kind = "tensor<8x8xi32>"
    body = [
        f"%empty = tensor.empty() : {kind}",
        f"%t0 = linalg.fill ins(%v0 : i32) outs(%empty : {kind}) -> {kind}",
    ]
    for i in range(n):
        op, output = ("matmul", "%t0") if i % 3 == 0 else ("add", "%empty")
        operands = f"ins(%t{i}, %t{i // 2} : {kind}, {kind}) outs({output} : {kind})"
        body.append(f"%t{i + 1} = linalg.{op} {operands} -> {kind}")
    body.append(f"%flat = tensor.collapse_shape %t{n} [[0, 1]] : {kind} into tensor<64xi32>")
    return program(body + print_first("%flat", "tensor<64xi32>"))


def constant_size(n: int) -> str:
    kind = f"tensor<{n}xi32>"
    elements = ", ".join(str(i * 7919 % 1000) for i in range(n))
    return program([f"%t = arith.constant dense<[{elements}]> : {kind}", *print_first("%t", kind)])


def vector_size(n: int) -> str:
    kind = f"vector<{n}x8xi32>"
    return program(
        [
            f"%a = vector.broadcast %v0 : i32 to {kind}",
            f"%c = func.call @square(%a) : ({kind}) -> {kind}",
            f"%b = vector.insert %v0, %c[3, 5] : i32 into {kind}",
            f"vector.print %b : {kind}",
        ],
        f"""func.func private @square(%a: {kind}) -> {kind} attributes {{no_inline}} {{
  %b = arith.muli %a, %a : {kind}
  return %b : {kind}
}}""",
    )


def sparse_operands(n: int) -> str:
    dense = "tensor<8xi32>"
    sparse = "tensor<8xi32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>"
    body = []
    for i in range(n):
        elements = [i + 1 if at in (i % 8, 3) else 0 for at in range(8)]
        body.append(f"%d{i} = arith.constant dense<{elements}> : {dense}")
        body.append(f"%s{i} = sparse_tensor.convert %d{i} : {dense} to {sparse}")
    maps = ", ".join(["affine_map<(i) -> (i)>"] * (n + 1))
    body += [
        f"%empty = tensor.empty() : {dense}",
        f'%t = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}',
        f"ins({', '.join(f'%s{i}' for i in range(n))} : {', '.join([sparse] * n)})",
        f"outs(%empty : {dense}) {{",
        f"^bb0({''.join(f'%x{i}: i32, ' for i in range(n))}%sum0: i32):",
        *(f"%sum{i + 1} = arith.addi %sum{i}, %x{i} : i32" for i in range(n)),
        f"linalg.yield %sum{n} : i32 }} -> {dense}",
    ]
    return program(body + print_first("%t", dense))


# Each with its usual size.
DIRECTIONS: dict[Callable[[int], str], int] = {
    ops: 1000,
    functions: 50,
    blocks: 100,
    tensor_updates: 100,
    linalg_ops: 20,
    call_depth: 30,
    constant_size: 10_000,
    vector_size: 16,
    sparse_operands: 2,
}
