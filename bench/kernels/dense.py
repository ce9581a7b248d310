"""The kernels on dense tensors."""

from collections.abc import Iterator

from kernels.harness import Program, checksum_fn, dense, kernel_fn, main_fn, program, tensor
from kernels.linalg import filled, generic, mac, named, softmax, zero

RANDOM_MATRIX = """
func.func private @random_matrix(%rows: index, %cols: index, %stream: i32) -> tensor<?x?xf64> {
  %seed = func.call @opaque(%stream) : (i32) -> i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = tensor.empty(%rows, %cols) : tensor<?x?xf64>
  %r = scf.for %i = %c0 to %rows step %c1 iter_args(%outer = %empty) -> tensor<?x?xf64> {
    %base = arith.muli %i, %cols : index
    %row = scf.for %j = %c0 to %cols step %c1 iter_args(%t = %outer) -> tensor<?x?xf64> {
      %at = arith.addi %base, %j : index
      %v = func.call @uniform(%at, %seed) : (index, i32) -> f64
      %next = tensor.insert %v into %t[%i, %j] : tensor<?x?xf64>
      scf.yield %next : tensor<?x?xf64>
    }
    scf.yield %row : tensor<?x?xf64>
  }
  return %r : tensor<?x?xf64>
}
"""


def dense_kernels() -> Iterator[Program]:
    unit = " {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>}"
    yield named(
        "dense-matmul-f32",
        "512x512x512 f32 matrix product; 268 MFLOP.",
        "matmul",
        (512, 512),
        (512, 512),
        (512, 512),
    )
    yield named(
        "dense-batch-matmul",
        "32 f32 products of 128x64 by 64x128; 67 MFLOP.",
        "batch_matmul",
        (32, 128, 64),
        (32, 64, 128),
        (32, 128, 128),
    )
    yield named(
        "dense-matvec",
        "2048x1024 f32 matrix (8 MiB) times a vector.",
        "matvec",
        (2048, 1024),
        (1024,),
        (2048,),
    )
    yield named(
        "dense-matmul-i8",
        "384x384x768 product of full-range i8, summed in i32; 226 M operations.",
        "matmul",
        (384, 768),
        (768, 384),
        (384, 384),
        elem="i8",
        out_elem="i32",
    )
    yield named(
        "dense-conv-nhwc",
        "3x3 convolution, 56x56 output, 64 to 64 channels, NHWC; 231 MFLOP.",
        "conv_2d_nhwc_hwcf",
        (1, 58, 58, 64),
        (3, 3, 64, 64),
        (1, 56, 56, 64),
        unit,
    )
    yield named(
        "dense-conv-nchw",
        "3x3 convolution, 56x56 output, 64 to 64 channels, NCHW; 231 MFLOP.",
        "conv_2d_nchw_fchw",
        (1, 64, 58, 58),
        (64, 64, 3, 3),
        (1, 64, 56, 56),
        unit,
    )
    yield named(
        "dense-conv-depthwise",
        "3x3 depthwise convolution, 112x112 output, 96 channels; 22 MFLOP.",
        "depthwise_conv_2d_nhwc_hwc",
        (1, 114, 114, 96),
        (3, 3, 96),
        (1, 112, 112, 96),
        unit,
    )

    t = "tensor<?x?xf64>"
    setup = "".join(
        f"%{d}_known = arith.constant {n} : i32\n"
        f"%{d}_hidden = func.call @opaque(%{d}_known) : (i32) -> i32\n"
        f"%{d} = arith.index_cast %{d}_hidden : i32 to index\n"
        for d, n in (("m", 451), ("n", 397), ("k", 523))
    )
    for seed, (v, r, c) in enumerate((("%a", "%m", "%k"), ("%b", "%k", "%n")), 1):
        setup += (
            f"{v}_seed = arith.constant {seed} : i32\n"
            f"{v} = func.call @random_matrix({r}, {c}, {v}_seed) : (index, index, i32) -> {t}\n"
        )
    yield program(
        "dense-matmul-f64-dynamic",
        "f64 matrix product with odd sizes known only at run time (451x397x523); 187 MFLOP.",
        kernel_fn(
            "a b",
            [t, t],
            t,
            f"""%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%zero = arith.constant 0.0 : f64
%m = tensor.dim %a, %c0 : {t}
%n = tensor.dim %b, %c1 : {t}
%empty = tensor.empty(%m, %n) : {t}
%init = linalg.fill ins(%zero : f64) outs(%empty : {t}) -> {t}
%r = linalg.matmul ins(%a, %b : {t}, {t}) outs(%init : {t}) -> {t}
return %r : {t}""",
        ),
        main_fn(
            setup,
            "f64",
            f"%poked = tensor.insert %poke into %cur[%c0, %c0] : {t}",
            f"%result = func.call @kernel(%poked, %b) : ({t}, {t}) -> {t}",
            f"%flat = tensor.collapse_shape %result [[0, 1]] : {t} into tensor<?xf64>\n"
            "%check = func.call @checksum(%flat) : (tensor<?xf64>) -> f64",
            ("%a", t),
        ),
        [RANDOM_MATRIX, checksum_fn("f64", "tensor")],
    )

    x, w, b, y = (128, 784), (784, 1000), (1000,), (128, 1000)
    ty = tensor(y)
    yield dense(
        "dense-mlp",
        "relu(x * w + bias) as three generics; 128x1000x784, 201 MFLOP.",
        "x w bias",
        [x, w, b],
        y,
        zero()
        + filled("%init", y)
        + generic(
            "%product",
            "i, j, k",
            [("%x", tensor(x), "i, k"), ("%w", tensor(w), "k, j")],
            ("%init", ty, "i, j"),
            "p q acc",
            mac("f32"),
        )
        + f"%empty = tensor.empty() : {ty}\n"
        + generic(
            "%biased",
            "i, j",
            [("%product", ty, "i, j"), ("%bias", tensor(b), "j")],
            ("%empty", ty, "i, j"),
            "p q unused",
            "%0 = arith.addf %p, %q : f32\nlinalg.yield %0 : f32",
        )
        + generic(
            "%r",
            "i, j",
            [("%biased", ty, "i, j")],
            ("%empty", ty, "i, j"),
            "p unused",
            "%0 = arith.maximumf %p, %zero : f32\nlinalg.yield %0 : f32",
        ).rstrip(),
    )

    q, kt, s = (8, 256, 64), (8, 64, 256), (8, 256, 256)
    tq, tk, ts = tensor(q), tensor(kt), tensor(s)
    yield dense(
        "dense-attention",
        "softmax(q * transpose(k) / 8) * v; 8 heads, 256 tokens, width 64; 134 MFLOP.",
        "q k v",
        [q, q, q],
        q,
        zero() + f"%scale = arith.constant 0.125 : f32\n%kt_empty = tensor.empty() : {tk}\n"
        f"%kt = linalg.transpose ins(%k : {tq}) outs(%kt_empty : {tk}) permutation = [0, 2, 1]\n"
        + filled("%scores0", s)
        + f"%scores = linalg.batch_matmul ins(%q, %kt : {tq}, {tk})\n    outs(%scores0 : {ts}) -> {ts}\n"
        + f"%scaled_empty = tensor.empty() : {ts}\n"
        + generic(
            "%scaled",
            "h, i, j",
            [("%scores", ts, "h, i, j")],
            ("%scaled_empty", ts, "h, i, j"),
            "e unused",
            "%0 = arith.mulf %e, %scale : f32\nlinalg.yield %0 : f32",
        )
        + softmax("%weights", "%scaled", s)
        + filled("%init", q)
        + f"%r = linalg.batch_matmul ins(%weights, %v : {ts}, {tq})\n    outs(%init : {tq}) -> {tq}",
    )

    x = (1024, 1000)
    yield dense(
        "dense-softmax",
        "Softmax over the rows of a 1024x1000 f32 matrix.",
        "x",
        [x],
        x,
        zero() + softmax("%r", "%x", x).rstrip(),
    )

    x, rows, cols = (1024, 768), (1024,), (768,)
    t, tr, tc = tensor(x), tensor(rows), tensor(cols)
    yield dense(
        "dense-layernorm",
        "Layer normalization of the rows of a 1024x768 f32 matrix.",
        "x gamma beta",
        [x, cols, cols],
        x,
        zero()
        + "%count = arith.constant 768.0 : f32\n%epsilon = arith.constant 1.0e-5 : f32\n"
        + filled("%zeros", rows)
        + generic(
            "%sum",
            "i, j",
            [("%x", t, "i, j")],
            ("%zeros", tr, "i"),
            "e acc",
            "%0 = arith.addf %e, %acc : f32\nlinalg.yield %0 : f32",
        )
        + generic(
            "%mean",
            "i",
            [("%sum", tr, "i")],
            ("%zeros_empty", tr, "i"),
            "s unused",
            "%0 = arith.divf %s, %count : f32\nlinalg.yield %0 : f32",
        )
        + generic(
            "%squares",
            "i, j",
            [("%x", t, "i, j"), ("%mean", tr, "i")],
            ("%zeros", tr, "i"),
            "e m acc",
            "%0 = arith.subf %e, %m : f32\n%1 = arith.mulf %0, %0 : f32\n"
            "%2 = arith.addf %1, %acc : f32\nlinalg.yield %2 : f32",
        )
        + generic(
            "%rstd",
            "i",
            [("%squares", tr, "i")],
            ("%zeros_empty", tr, "i"),
            "s unused",
            "%0 = arith.divf %s, %count : f32\n%1 = arith.addf %0, %epsilon : f32\n"
            "%2 = math.rsqrt %1 : f32\nlinalg.yield %2 : f32",
        )
        + f"%empty = tensor.empty() : {t}\n"
        + generic(
            "%r",
            "i, j",
            [
                ("%x", t, "i, j"),
                ("%mean", tr, "i"),
                ("%rstd", tr, "i"),
                ("%gamma", tc, "j"),
                ("%beta", tc, "j"),
            ],
            ("%empty", t, "i, j"),
            "e m s g b unused",
            "%0 = arith.subf %e, %m : f32\n%1 = arith.mulf %0, %s : f32\n%2 = arith.mulf %1, %g : f32\n"
            "%3 = arith.addf %2, %b : f32\nlinalg.yield %3 : f32",
        ).rstrip(),
    )

    x = (1024, 1024)
    t = tensor(x)
    splats = "".join(
        f"%{n} = arith.constant dense<{v}> : {t}\n"
        for n, v in (("four", "4.0"), ("rsqrt2", "0.707106769"), ("one", "1.0"), ("half", "0.5"))
    )
    steps = [
        "%u = arith.mulf %x, %four",
        "%0 = arith.mulf %u, %rsqrt2",
        "%1 = math.erf %0",
        "%2 = arith.addf %1, %one",
        "%3 = arith.mulf %u, %half",
        "%gelu = arith.mulf %3, %2",
        "%4 = math.exp %y",
        "%gate = math.tanh %4",
        "%r = arith.mulf %gelu, %gate",
    ]
    yield dense(
        "dense-gelu",
        "Elementwise chain gelu(4x) * tanh(exp(y)) on 1024x1024 f32, one op at a time.",
        "x y",
        [x, x],
        x,
        splats + "\n".join(f"{s} : {t}" for s in steps),
    )

    x, y = (1200, 1536), (1536, 1200)
    yield dense(
        "dense-transpose",
        "Transpose of a 1200x1536 f32 matrix (7 MiB).",
        "x",
        [x],
        y,
        f"%empty = tensor.empty() : {tensor(y)}\n"
        f"%r = linalg.transpose ins(%x : {tensor(x)}) outs(%empty : {tensor(y)}) permutation = [1, 0]",
    )

    x = (2000, 1500)
    for word, dim in (("row", 1), ("column", 0)):
        y = (x[1 - dim],)
        yield dense(
            f"dense-reduce-{word}s",
            f"Sum of each {word} of a 2000x1500 f32 matrix (11 MiB).",
            "x",
            [x],
            y,
            zero()
            + filled("%init", y)
            + f"%r = linalg.reduce {{ arith.addf }} ins(%x : {tensor(x)})"
            f" outs(%init : {tensor(y)}) dimensions = [{dim}]",
        )
