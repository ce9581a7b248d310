"""Steps that go through sparse tensors, and give a dense one."""

from math import prod

from program import SMALL, listed
from tensor_steps import along, combine, position


def random_levels(p, shape):
    rank = len(shape)
    subscripts = [
        f"d{d}" for d in (p.random.sample(range(rank), rank) if p.chance(0.4) else range(rank))
    ]
    blocked = p.random.randrange(rank)
    block = p.pick(2, 3, 4)
    if shape[blocked] % block == 0 and p.chance(0.5):
        subscripts[subscripts.index(f"d{blocked}")] += f" floordiv {block}"
        subscripts.append(f"d{blocked} mod {block}")
    if len(subscripts) > 1 and p.chance(0.2):
        soa = p.pick("", ", soa")
        kinds = ["compressed(nonunique)", *[f"singleton(nonunique{soa})"] * (len(subscripts) - 2)]
        kinds.append("singleton(soa)" if soa else "singleton")
    else:
        choices = (
            ["dense"] * 3 + ["compressed"] * 5 + ["loose_compressed", "compressed(nonordered)"]
        )
        kinds = [p.pick(*choices) for _ in subscripts]
    return listed(f"{s} : {kind}" for s, kind in zip(subscripts, kinds, strict=True))


def to_sparse(p, tensor):
    p.upstream_agrees = False
    dims, width = listed(f"d{i}" for i in range(tensor.rank)), p.pick(0, 32)
    fields = f"map = ({dims}) -> ({random_levels(p, tensor.shape)}), posWidth = {width}, crdWidth = {width}"
    return convert(p, tensor, f"#sparse_tensor.encoding<{{{fields}}}>")


def convert(p, tensor, encoding):
    text = f"sparse_tensor.convert {tensor.name} : {tensor.type} to {{type}}"
    return p.define(tensor, text, encoding=encoding) if encoding != tensor.encoding else tensor


def sparse_kernel(p):
    sizes = p.shape(p.pick(2, 2, 3))
    loops = range(len(sizes))
    kept = [d for d in loops if p.chance(0.75)]
    operands = [along(p, sizes, loops)]
    for _ in range(p.pick(0, 1, 1, 2)):
        operands.append(along(p, sizes, p.random.sample(loops, p.random.randint(1, len(sizes)))))
    operands.append(along(p, sizes, kept))
    tensors = [to_sparse(p, t) if t.rank and p.chance(0.7) else t for t, _ in operands]

    def body(*scalars):
        term = combine(p, scalars[:-1], ("add", "sub", "mul", "mul", "max"))
        return (
            combine(p, [scalars[-1], term], ["add"])
            if len(kept) < len(sizes) or p.chance(0.5)
            else term
        )

    bound = SMALL**3 * (1 + prod(sizes[d] for d in loops if d not in kept))
    if bound >= 1 << 24:
        return operands[0][0]
    result = p.generic(tensors[:-1], tensors[-1], [s for _, s in operands], len(sizes), body, bound)
    return convert(p, result, "")


def sparse_insertion(p):
    source = p.ranked()
    result = to_sparse(p, to_sparse(p, source))
    if "nonunique" not in result.encoding:
        for _ in range(p.pick(0, 1, 3)):
            value = p.constant(p.pick(0, 5), p.element)
            text = f"tensor.insert {value} into {result.name}[{position(p, result)}] : {{type}}"
            result = p.define(result, text, bound=max(result.bound, SMALL))
        result = p.define(result, f"sparse_tensor.load {result.name} hasInserts : {{type}}")
    return convert(p, result, "")


STEPS = [sparse_kernel, sparse_kernel, sparse_insertion]
