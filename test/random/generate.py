"""usage: generate.py SEED

Prints a random program with defined behaviour. This file has its control flow.
"""

import sys
from dataclasses import replace
from math import prod

import scalar_steps
import sparse_steps
import tensor_steps
from folds import fold_checks
from program import PRELUDE, SMALL, Program, listed, names, types


def run_steps(p, count):
    for _ in range(count):
        if p.depth < 2 and p.chance(0.22):
            p.tensors += p.pick(for_loop, for_loop, while_loop, branch, call, tiled_update)(p)
        elif not p.depth and p.chance(0.08):
            p.pick(*scalar_steps.STEPS)(p)
        elif prod((result := p.pick(*tensor_steps.STEPS, *sparse_steps.STEPS)(p)).shape) <= 100_000:
            p.tensors.append(result)
        if p.tensors and p.chance(0.06):
            p.print_checksum(p.pick(*p.tensors))


def some_tensors(p):
    first = p.tensor(limit=SMALL)
    return [first, *(p.tensor(p.pick(first.shape, None), SMALL) for _ in range(p.pick(0, 1, 2)))]


def renamed(p, tensors):
    return [replace(t, name=p.fresh(), bound=SMALL) for t in tensors]


def body(p, given, wanted):
    """Some steps, and then tensors with the types of `wanted`."""
    p.tensors += given
    run_steps(p, p.pick(0, 1, 2))
    results = []
    for i, like in enumerate(wanted):
        result = (
            tensor_steps.update(p, given[i]) if given and p.chance(0.4) else p.tensor(like.shape)
        )
        results.append(p.cast(p.shrink(result), like.hidden))
    return f"{names(results)} : {types(results)}"


def assignments(arguments, values):
    return listed(f"{a.name} = {v.name}" for a, v in zip(arguments, values, strict=True))


def declarations(tensors):
    return listed(f"{t.name}: {t.type}" for t in tensors)


def condition(p):
    return p.value(f"arith.cmpi eq, {p.opaque(p.pick(0, 1))}, {p.constant(0)} : index")


def for_loop(p):
    inits = some_tensors(p)
    results, carried = renamed(p, inits), renamed(p, inits)
    lower, upper, step = (
        p.constant(0),
        p.pick(p.constant, p.opaque)(p.pick(0, 1, 2, 3)),
        p.constant(1),
    )
    with p.region(
        f"{names(results)} = scf.for {p.fresh()} = {lower} to {upper} step {step} "
        f"iter_args({assignments(carried, inits)}) -> ({types(inits)}) {{"
    ):
        p.emit(f"scf.yield {body(p, carried, inits)}")
    return results


def while_loop(p):
    inits = some_tensors(p)
    results, before, after = (renamed(p, inits) for _ in range(3))
    count, left, still = p.opaque(p.pick(0, 1, 3)), p.fresh(), p.fresh()
    signature = f"(index, {types(inits)})"
    with p.region(
        f"{p.fresh()}, {names(results)} = scf.while ({left} = {count}, {assignments(before, inits)}) "
        f": {signature} -> {signature} {{",
        closing="",
    ):
        more = p.value(f"arith.cmpi ne, {left}, {p.constant(0)} : index")
        p.emit(
            f"scf.condition({more}) {left}, {body(p, before, inits).replace(' : ', ' : index, ', 1)}"
        )
    with p.region("} do {"):
        p.emit(f"^bb0({still}: index, {declarations(after)}):")
        fewer = p.value(f"arith.subi {still}, {p.constant(1)} : index")
        p.emit(f"scf.yield {fewer}, {body(p, after, inits).replace(' : ', ' : index, ', 1)}")
    return results


def branch(p):
    results = renamed(p, some_tensors(p))
    with p.region(f"{names(results)} = scf.if {condition(p)} -> ({types(results)}) {{", closing=""):
        p.emit(f"scf.yield {body(p, [], results)}")
    with p.region("} else {"):
        p.emit(f"scf.yield {body(p, [], results)}")
    return results


def unstructured_loop(p, given):
    """Runs its body once or twice, and returns."""
    carried, results, again = renamed(p, given), renamed(p, given), p.fresh()
    p.emit(f"cf.br ^loop({condition(p)}, {names(given)} : i1, {types(given)})")
    p.emit(f"^loop({again}: i1, {declarations(carried)}):")
    never, passed = p.constant(0, "i1"), body(p, carried, given)
    p.emit(
        f"cf.cond_br {again}, ^loop({never}, {passed.replace(' : ', ' : i1, ', 1)}), ^done({body(p, [], given)})"
    )
    p.emit(f"^done({declarations(results)}):")
    p.emit(f"func.return {body(p, results, given)}")


def call(p):
    arguments = some_tensors(p)
    results, parameters, name = renamed(p, arguments), renamed(p, arguments), "@f" + p.fresh()[2:]
    attributes = p.pick("", "attributes {no_inline}")
    p.depth += 1
    with p.function(
        f"private {name}({declarations(parameters)}) -> ({types(results)}) {attributes}", parameters
    ):
        if p.chance(0.3):
            p.upstream_agrees = False
            unstructured_loop(p, parameters)
        else:
            p.emit(f"func.return {body(p, parameters, results)}")
    p.depth -= 1
    p.emit(
        f"{names(results)} = func.call {name}({names(arguments)}) : ({types(arguments)}) -> ({types(results)})"
    )
    return results


def tiled_update(p):
    """Updates a tensor a row at a time, with scf.for or scf.forall."""
    whole = p.cast(p.shrink(p.ranked()), ())
    (result,), (carried,), row = renamed(p, [whole]), renamed(p, [whole]), p.fresh()
    rest = whole.shape[1:]
    where = f"[{listed([row, *[0] * len(rest)])}] {[1, *rest]} {[1] * whole.rank}"
    parallel = p.chance(0.5)
    lower, upper, step = map(p.constant, (0, whole.shape[0], 1))
    loop = (
        f"scf.forall ({row}) in ({upper}) shared_outs"
        if parallel
        else f"scf.for {row} = {lower} to {upper} step {step} iter_args"
    )
    with p.region(f"{result.name} = {loop}({carried.name} = {whole.name}) -> {whole.type} {{"):
        source = p.pick(carried, carried, whole)
        part = tensor_steps.take_slice(p, source, where, replace(whole, shape=(1, *rest)))
        part = p.shrink(tensor_steps.update(p, part))
        insertion = (
            f"insert_slice {part.name} into {carried.name}{where} : {part.type} into {whole.type}"
        )
        if parallel:
            p.emit(f"scf.forall.in_parallel {{ tensor.parallel_{insertion} }}")
        else:
            p.emit(f"scf.yield {p.value(f'tensor.{insertion}')} : {whole.type}")
    return [result]


def generate(seed, hot=True, checks_folds=False):
    """The text, and whether upstream should give the same output. Most are `hot` if allowed."""
    p = Program(seed)
    with p.function("private @work() attributes {no_inline}", []):
        run_steps(p, p.pick(2, 4, 7))
        for tensor in p.tensors[:-1]:
            if p.chance(0.25):
                p.print_checksum(tensor)
        p.print_checksum(p.tensors[-1] if p.tensors else p.tensor())
        p.emit("func.return")
    # A count that the compiler cannot bound makes it optimize everything.
    with p.function("@main()", []):
        lower, upper, step = (
            p.constant(0),
            p.pick(p.constant, *[p.opaque] * 2 * hot)(1),
            p.constant(1),
        )
        with p.region(f"scf.for {p.fresh()} = {lower} to {upper} step {step} {{"):
            p.emit("func.call @work() : () -> ()")
        if checks_folds:
            p.functions += fold_checks(seed)
            p.emit("func.call @check_folds() : () -> ()")
        p.emit("func.return")
    return "\n".join([PRELUDE, *p.functions, ""]), p.upstream_agrees


if __name__ == "__main__":
    print(generate(int(sys.argv[1]), checks_folds=True)[0], end="")
