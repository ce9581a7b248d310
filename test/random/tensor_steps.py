"""Steps that compute one new tensor from those in scope."""

from dataclasses import replace
from math import prod

from program import SMALL, Tensor, arith, listed, names, types


def combine(p, scalars, operations=("add", "sub", "mul", "max", "min")):
    result = scalars[0]
    for scalar in scalars[1:]:
        result = p.value(
            f"{arith(p.pick(*operations), p.element)} {result}, {scalar} : {p.element}"
        )
    return result


def along(p, sizes, dims, limit=SMALL):
    return p.tensor([sizes[d] for d in dims], limit), [f"d{d}" for d in dims]


def mapped_generic(p):
    """Transposes, broadcasts and reductions, in any mixture."""
    first = p.tensor(limit=SMALL**2)
    sizes = [*first.shape, *p.shape(p.pick(0, 0, 1) * (prod(first.shape) < 2000))]
    loops = range(len(sizes))
    order = p.random.sample(loops, len(sizes)) if p.chance(0.3) else list(loops)
    kept = [d for d in order if d >= first.rank or p.chance(0.8)]
    operands = [(first, [f"d{d}" for d in range(first.rank)])]
    for _ in range(p.pick(0, 1, 1)):
        operands.append(along(p, sizes, [d for d in p.pick(order, loops) if p.chance(0.8)]))
    terms = prod(sizes[d] for d in loops if d not in kept)
    reads = len(kept) < len(sizes) or p.chance(0.3)
    shape = [sizes[d] for d in kept]
    output = p.tensor(shape) if reads else p.output(shape)
    operation = p.pick("add", "add", "max", "min") if terms < 20_000 else "max"

    def body(*scalars):
        term = combine(p, scalars[:-1])
        return combine(p, p.random.sample([scalars[-1], term], 2), [operation]) if reads else term

    subscripts = [s for _, s in operands] + [[f"d{d}" for d in kept]]
    bound = SMALL**3 * (terms + 1)
    return p.generic([t for t, _ in operands], output, subscripts, len(sizes), body, bound)


def multiply_add(p):
    return lambda a, b, c: combine(p, [c, combine(p, [a, b], ["mul"])], ["add"])


def contraction(p):
    roles = ["m", "n", "k", *p.random.sample("bmnk", p.pick(0, 0, 1, 2))]
    roles = p.random.sample(roles, len(roles) - p.chance(0.2))
    sizes = list(p.shape(len(roles), most=2_500_000))

    def dims(wanted):
        chosen = [d for d, role in enumerate(roles) if role in wanted]
        return p.random.sample(chosen, len(chosen))

    while max(prod(sizes[d] for d in dims(wanted)) for wanted in ("bmk", "bkn", "bmn")) > 60_000:
        sizes[sizes.index(max(sizes))] //= 2
    (a, at_a), (b, at_b), (c, at_c) = (along(p, sizes, dims(w)) for w in ("bmk", "bkn", "bmn"))
    c = p.filled(c.shape) if p.chance(0.5) else c
    bound = SMALL**2 * (1 + prod(sizes[d] for d in dims("k")))
    return p.generic([a, b], c, [at_a, at_b, at_c], len(sizes), multiply_add(p), bound)


def named(p, op, inputs, output, bound, attributes=""):
    text = f"linalg.{op} {attributes} ins({names(inputs)} : {types(inputs)}) outs({output.name} : {{type}}) -> {{type}}"
    return p.define(output, text, bound=bound)


def matmul(p):
    fitting = [t.shape for t in p.tensors if t.rank == 2]
    m, k = fitting[-1] if fitting else p.shape(2)
    n = p.pick(*p.sizes) if max(m, k) < 300 else 2
    inputs = [p.tensor((m, k), SMALL), p.tensor((k, n), SMALL)]
    return named(p, "matmul", inputs, p.accumulator((m, n)), SMALL**3 + SMALL**2 * k)


def convolution(p):
    channels, filters, rows, columns = p.shape(4, most=60_000)
    window, strides, dilations = ([p.pick(1, 2, 3), p.pick(1, 1, 2)] for _ in range(3))
    p.random.shuffle(window)
    height, width = (
        (n - 1) * s + (w - 1) * d + 1 + p.pick(0, 0, 1)
        for n, w, s, d in zip((rows, columns), window, strides, dilations, strict=True)
    )
    batch, last = p.pick(1, 1, 2), (height, width, channels)
    op, image, kernel, result = p.pick(
        ("conv_2d_nhwc_hwcf", last, (*window, channels, filters), (rows, columns, filters)),
        ("conv_2d_nhwc_fhwc", last, (filters, *window, channels), (rows, columns, filters)),
        (
            "conv_2d_nchw_fchw",
            (channels, height, width),
            (filters, channels, *window),
            (filters, rows, columns),
        ),
        ("depthwise_conv_2d_nhwc_hwc", last, (*window, channels), (rows, columns, channels)),
        ("pooling_nhwc_max", last, window, (rows, columns, channels)),
        ("pooling_nchw_sum", (channels, height, width), window, (channels, rows, columns)),
    )
    source = p.tensor((batch, *image), SMALL)
    if min(height, width) > 2 and p.chance(0.4):
        margins = [int(i in ((2, 3) if "nchw" in op else (1, 2))) for i in range(4)]
        inner = [n - 2 * margin for n, margin in zip(source.shape, margins, strict=True)]
        source = pad_by(p, p.tensor(inner, SMALL), margins, margins)
    attributes = f"{{strides = dense<{strides}> : tensor<2xi64>, dilations = dense<{dilations}> : tensor<2xi64>}}"
    inputs = [source, p.tensor(kernel, SMALL)]
    return named(
        p,
        op,
        inputs,
        p.accumulator((batch, *result)),
        SMALL**3 + SMALL**2 * 9 * channels,
        attributes,
    )


def depthwise_window(p):
    rows, columns, channels = p.pick(6, 7, 12), p.pick(5, 8, 11), p.pick(40, 67)
    inputs = [
        p.tensor((1, rows + 2, columns + 2, channels), SMALL),
        p.tensor((3, 3, channels), SMALL),
    ]
    attributes = "{strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}"
    output = p.accumulator((1, rows, columns, channels))
    return named(p, "depthwise_conv_2d_nhwc_hwc", inputs, output, 10 * SMALL**2, attributes)


def arithmetic(p):
    a = p.tensor(limit=SMALL**2)
    b = p.cast(p.tensor(a.shape, SMALL**2), a.hidden)
    op = arith(p.pick("add", "sub", "mul", "max"), p.element)
    return p.define(a, f"{op} {a.name}, {b.name} : {{type}}", bound=SMALL**4)


def transpose(p):
    source = p.ranked()
    order = p.random.sample(range(source.rank), source.rank)
    output = p.output([source.shape[d] for d in order])
    source, output = p.cast(source, ()), p.cast(output, ())
    text = f"linalg.transpose ins({source.name} : {source.type}) outs({output.name} : {{type}}) permutation = {order}"
    return p.define(output, text, bound=source.bound)


def pad_by(p, source, low, high):
    shape = tuple(map(sum, zip(source.shape, low, high, strict=True)))
    value = p.constant(p.pick(0, 0, -3), p.element)
    result = replace(source, name=p.fresh(), shape=shape, bound=max(source.bound, SMALL))
    header = f"{result.name} = tensor.pad {source.name} low{low} high{high} {{"
    with p.region(header, f"}} : {source.type} to {result.type}"):
        p.emit(f"^bb0({listed(f'{p.fresh()}: index' for _ in shape)}):")
        p.emit(f"tensor.yield {value} : {p.element}")
    return result


def pad(p):
    source = p.ranked()
    return pad_by(p, source, *([p.pick(0, 0, 1, 2) for _ in source.shape] for _ in range(2)))


def concatenate(p):
    first = p.cast(p.ranked(), ())
    dim = p.random.randrange(first.rank)
    parts = [first, p.cast(p.tensor(first.shape), ())]
    shape = tuple(n * (1 + (i == dim)) for i, n in enumerate(first.shape))
    text = f"tensor.concat dim({dim}) {names(parts)} : ({types(parts)}) -> {{type}}"
    return p.define(first, text, shape=shape, bound=SMALL**3)


def reshape(p):
    source = p.ranked()
    dim = p.random.randrange(source.rank)
    before, size, after = source.shape[:dim], source.shape[dim], source.shape[dim + 1 :]
    collapses = after and p.chance(0.5) or source.rank > 3
    if collapses and not after:
        return source
    wide = source.rank + (not collapses)
    groups = [*([i] for i in range(dim)), [dim, dim + 1], *([i] for i in range(dim + 2, wide))]
    if collapses:
        hidden = tuple(i for i, group in enumerate(groups) if set(group) & set(source.hidden))
        text = f"tensor.collapse_shape {source.name} {groups} : {source.type} into {{type}}"
        return p.define(source, text, shape=(*before, size * after[0], *after[1:]), hidden=hidden)
    factor = p.pick(*(f for f in range(1, 9) if size % f == 0))
    shape, source = (*before, factor, size // factor, *after), p.cast(source, ())
    text = f"tensor.expand_shape {source.name} {groups} output_shape {list(shape)} : {source.type} into {{type}}"
    return p.define(source, text, shape=shape)


def hide_sizes(p):
    source = p.tensor()
    return p.cast(source, [i for i in range(source.rank) if p.chance(0.5)])


def choose_slice(p, whole):
    """The text of its offsets, sizes and strides, and a tensor of its type."""
    offsets, sizes, strides, hidden = [], [], [], []
    for dim, length in enumerate(whole.shape):
        strides.append(p.pick(1, 1, 1, 2))
        sizes.append(p.pick(1, *[p.random.randint(1, (length - 1) // strides[-1] + 1)] * 3))
        offset = p.random.randint(0, length - 1 - (sizes[-1] - 1) * strides[-1])
        offsets.append(p.pick(str, str, p.opaque)(offset))
        hidden += [dim] * p.chance(0.15)
    written = [p.opaque(n) if dim in hidden else n for dim, n in enumerate(sizes)]
    part = Tensor("", tuple(sizes), whole.element, tuple(hidden), whole.bound)
    if not hidden and p.chance(0.3):
        part = replace(part, shape=tuple(n for n in sizes if n != 1))
    return f"[{listed(offsets)}] [{listed(written)}] {strides}", part


def take_slice(p, whole, where, part):
    return p.define(part, f"tensor.extract_slice {whole.name}{where} : {whole.type} to {{type}}")


def extract_slice(p):
    whole = p.ranked()
    return take_slice(p, whole, *choose_slice(p, whole))


def update(p, tensor):
    """Adds something to the tensor, which it has as its destination."""
    other = p.tensor(tensor.shape)
    return p.elementwise(
        [other], tensor, lambda *xs: combine(p, xs, ["add"]), tensor.bound + other.bound
    )


def layer(p):
    """Sums that only an elementwise op reads."""
    sums = p.pick(contraction, matmul, convolution, product_with_weights, long_sum)(p)
    dims = [f"d{d}" for d in range(sums.rank)]
    order = p.random.sample(range(sums.rank), sums.rank) if p.chance(0.3) else range(sums.rank)
    bias, at_bias = along(p, sums.shape, [d for d in order if p.chance(0.6)])
    output = p.output([sums.shape[d] for d in order])
    subscripts = [dims, at_bias, [dims[d] for d in order]]
    return p.generic(
        [sums, bias],
        output,
        subscripts,
        sums.rank,
        lambda x, y, _: combine(p, [x, y], ["add", "max"]),
        sums.bound + SMALL,
    )


def residual(p):
    """Adds a product to one of its own factors, whose buffer may then be reused."""
    m, n = p.shape(2)
    x = p.pattern((m, n))
    product = named(p, "matmul", [x, p.tensor((n, n), SMALL)], p.filled((m, n)), 0)
    bound = 2 * SMALL + SMALL**2 * n
    return p.elementwise([product], x, lambda *xs: combine(p, xs, ["add"]), bound)


def insert_slice(p):
    whole = p.ranked()
    where, part = choose_slice(p, whole)
    if p.chance(0.6):
        p.tensors.append(take_slice(p, whole, where, part))
        source = update(p, p.tensors[-1] if p.chance(0.5) else p.tensors.pop())
    else:
        source = p.cast(p.tensor(part.shape), part.hidden)
    text = (
        f"tensor.insert_slice {source.name} into {whole.name}{where} : {source.type} into {{type}}"
    )
    return p.define(whole, text, bound=max(whole.bound, source.bound))


def position(p, tensor):
    return listed(p.pick(p.constant, p.opaque)(p.random.randrange(n)) for n in tensor.shape)


def insert(p):
    source, dest = p.tensor(), p.tensor()
    value = p.value(f"tensor.extract {source.name}[{position(p, source)}] : {source.type}")
    text = f"tensor.insert {value} into {dest.name}[{position(p, dest)}] : {{type}}"
    return p.define(dest, text, bound=max(source.bound, dest.bound))


def transfer(p):
    """Reads a vector and writes it elsewhere; either may be masked, permuted or partly outside."""
    source, dest = p.ranked(), p.ranked()
    shape = [p.pick(1, 2, 3, 8, 13) for _ in range(min(source.rank, dest.rank, p.pick(1, 2)))]
    vector = f"vector<{'x'.join(map(str, shape))}x{p.element}>"

    def access(tensor):
        dims = p.random.sample(range(tensor.rank), len(shape))
        inputs = listed(f"d{i}" for i in range(tensor.rank))
        attributes = (
            f"{{permutation_map = affine_map<({inputs}) -> ({listed(f'd{d}' for d in dims)})>}}"
        )
        if p.chance(0.6):
            return attributes
        sizes = [size for _, size in sorted(zip(dims, shape, strict=True))]
        bounds = listed(p.opaque(p.random.randint(0, n)) for n in sizes)
        mask = p.value(f"vector.create_mask {bounds} : vector<{'x'.join(map(str, sizes))}xi1>")
        return f", {mask} {attributes}"

    padding = p.constant(2, p.element)
    read = p.value(
        f"vector.transfer_read {source.name}[{position(p, source)}], {padding} {access(source)} : {source.type}, {vector}"
    )
    doubled = p.value(f"{arith('add', p.element)} {read}, {read} : {vector}")
    text = f"vector.transfer_write {doubled}, {dest.name}[{position(p, dest)}] {access(dest)} : {vector}, {{type}}"
    return p.define(dest, text, bound=2 * max(source.bound, dest.bound, 2))


def quantized_product(p):
    m, n, k = p.shape(3, most=2_500_000)
    inputs = []
    for source in (p.tensor((m, k), SMALL), p.tensor((k, n), SMALL)):
        op = "trunci" if p.element == "i32" else "fptosi"
        inputs.append(
            p.define(source, f"arith.{op} {source.name} : {source.type} to {{type}}", element="i8")
        )
    return named(p, "matmul", inputs, p.accumulator((m, n)), SMALL**3 + SMALL**2 * k)


def product_with_weights(p):
    m, n, k = p.shape(3, most=1_000_000)
    like = Tensor("", (n, k), p.element)
    weights = p.define(like, f"arith.constant dense<{p.literal(like.shape)}> : {{type}}")
    if p.chance(0.3):
        weights = p.elementwise(
            [weights], p.empty((n, k)), lambda x, _: combine(p, [x, x], ["max", "sub"]), SMALL
        )
    subscripts = [["d0", "d2"], ["d1", "d2"], ["d0", "d1"]]
    inputs, output = [p.tensor((m, k), SMALL), weights], p.accumulator((m, n))
    return p.generic(inputs, output, subscripts, 3, multiply_add(p), SMALL**3 + SMALL**2 * k)


def reduce_along(p, source, dim, operation):
    dims = [f"d{d}" for d in range(source.rank)]
    kept = [d for d in range(source.rank) if d != dim]
    output = p.accumulator([source.shape[d] for d in kept])
    bound = SMALL + source.bound * (source.shape[dim] if operation == "add" else 1)
    subscripts = [dims, [dims[d] for d in kept]]
    return p.generic(
        [source], output, subscripts, source.rank, lambda *xs: combine(p, xs, [operation]), bound
    )


def long_sum(p):
    source = p.tensor((p.pick(513, 777, 2100), p.pick(1, 5, 40, 70)), SMALL)
    return reduce_along(p, source, 0, p.pick("add", "max"))


def normalize_rows(p):
    """Has the structure of a softmax."""
    is_large = not p.depth and p.chance(0.4)
    result = p.tensor(
        (p.pick(513, 520), p.pick(512, 523)) if is_large else p.shape(p.pick(2, 3)), SMALL
    )
    dims = [f"d{d}" for d in range(result.rank)]
    for operation in ("max", "add"):
        rows = reduce_along(p, result, result.rank - 1, operation)
        if p.chance(0.2):
            p.tensors.append(rows)
        result = p.generic(
            [result, rows],
            p.output(result.shape),
            [dims, dims[:-1], dims],
            result.rank,
            lambda x, y, _: combine(p, [x, y], ["sub"]),
            result.bound + rows.bound,
        )
    if is_large:
        p.print_checksum(result)
    return result


def gather(p):
    source = p.ranked()

    def body(_):
        indices = []
        for dim, size in enumerate(source.shape):
            index = p.value(f"linalg.index {dim} : index")
            scaled = p.value(f"arith.muli {index}, {p.constant(p.pick(1, 1, 5))} : index")
            indices.append(
                p.pick(index, p.value(f"arith.remui {scaled}, {p.constant(size)} : index"))
            )
        return p.value(f"tensor.extract {source.name}[{listed(indices)}] : {source.type}")

    return p.elementwise([], p.output(source.shape), body, source.bound)


def pack(p):
    source = p.cast(p.ranked(), ())
    dim, tile = p.random.randrange(source.rank), p.pick(2, 3, 8)
    shape = [-(-n // tile) if d == dim else n for d, n in enumerate(source.shape)] + [tile]
    layout, padding = f"inner_dims_pos = [{dim}] inner_tiles = [{tile}]", p.constant(1, p.element)
    output = p.cast(p.output(shape), ())
    text = f"linalg.pack {source.name} padding_value({padding} : {p.element}) {layout} into {output.name} : {source.type} -> {{type}}"
    packed = p.define(output, text, bound=max(source.bound, SMALL))
    p.upstream_agrees = False  # which has no plain lowering for these
    if source.rank < 4 and p.chance(0.5):
        return packed
    packed, output = p.cast(update(p, packed), ()), p.cast(p.output(source.shape), ())
    text = f"linalg.unpack {packed.name} {layout} into {output.name} : {packed.type} -> {{type}}"
    return p.define(output, text, bound=packed.bound)


STEPS = [
    *[mapped_generic, layer] * 4,
    *[insert_slice, contraction, arithmetic, reshape] * 2,
    *(matmul, convolution, transpose, pad, concatenate, hide_sizes),
    *(extract_slice, insert, transfer, gather, pack, depthwise_window),
    *(quantized_product, product_with_weights, long_sum, normalize_rows, normalize_rows, residual),
]
