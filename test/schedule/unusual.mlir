// Less usual types, maps and bodies on the fast path.
// RUN: python3 %S/Inputs/compare.py %s %t 2> %t.remarks

#ij = affine_map<(i, j) -> (i, j)>
#i = affine_map<(i, j) -> (i)>

func.func @quantized(%a: tensor<33x70xi8>, %b: tensor<70x41xi8>, %c: tensor<33x41xi32>)
    -> tensor<33x41xi32> {
  %za = arith.constant 12 : i32
  %zb = arith.constant -7 : i32
  %r = linalg.quantized_matmul
      ins(%a, %b, %za, %zb : tensor<33x70xi8>, tensor<70x41xi8>, i32, i32)
      outs(%c : tensor<33x41xi32>) -> tensor<33x41xi32>
  return %r : tensor<33x41xi32>
}

func.func @half_sums(%a: tensor<33x70xf16>, %b: tensor<70x41xf16>, %c: tensor<33x41xf16>)
    -> tensor<33x41xf16> {
  %r = linalg.matmul
      ins(%a, %b : tensor<33x70xf16>, tensor<70x41xf16>)
      outs(%c : tensor<33x41xf16>) -> tensor<33x41xf16>
  return %r : tensor<33x41xf16>
}

func.func @gram(%a: tensor<33x70xf32>, %c: tensor<33x33xf32>) -> tensor<33x33xf32> {
  %r = linalg.matmul indexing_maps = [affine_map<(m,n,k)->(m,k)>, affine_map<(m,n,k)->(n,k)>, affine_map<(m,n,k)->(m,n)>]
      ins(%a, %a : tensor<33x70xf32>, tensor<33x70xf32>)
      outs(%c : tensor<33x33xf32>) -> tensor<33x33xf32>
  return %r : tensor<33x33xf32>
}

func.func @mmt4d(%a: tensor<5x30x8x1xf32>, %b: tensor<4x30x8x1xf32>, %c: tensor<5x4x8x8xf32>)
    -> tensor<5x4x8x8xf32> {
  %r = linalg.mmt4d
      ins(%a, %b : tensor<5x30x8x1xf32>, tensor<4x30x8x1xf32>)
      outs(%c : tensor<5x4x8x8xf32>) -> tensor<5x4x8x8xf32>
  return %r : tensor<5x4x8x8xf32>
}

// sizes: 2x5x12x13 7x5x3x2 2x7x10x12 | 1x0x4x4 3x0x2x2 1x3x3x3 | 1x70x9x9 33x70x3x3 1x33x7x7
func.func @dynamic_convolution(%a: tensor<?x?x?x?xf32>, %b: tensor<?x?x?x?xf32>, %c: tensor<?x?x?x?xf32>)
    -> tensor<?x?x?x?xf32> {
  %r = linalg.conv_2d_nchw_fchw
      ins(%a, %b : tensor<?x?x?x?xf32>, tensor<?x?x?x?xf32>)
      outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %r : tensor<?x?x?x?xf32>
}

func.func @one_channel(%a: tensor<40x50xf32>, %b: tensor<5x5xf32>, %c: tensor<36x46xf32>)
    -> tensor<36x46xf32> {
  %r = linalg.conv_2d
      ins(%a, %b : tensor<40x50xf32>, tensor<5x5xf32>)
      outs(%c : tensor<36x46xf32>) -> tensor<36x46xf32>
  return %r : tensor<36x46xf32>
}

func.func @reversed(%a: tensor<40x50xf32>, %c: tensor<40x50xf32>) -> tensor<40x50xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i,j)->(39-i,49-j)>, #ij],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<40x50xf32>)
      outs(%c : tensor<40x50xf32>) {
  ^bb0(%x: f32, %o: f32):
    linalg.yield %x : f32
  } -> tensor<40x50xf32>
  return %r : tensor<40x50xf32>
}

func.func @swapped_sums(%a: tensor<40x51xi32>, %c: tensor<40xi32>, %d: tensor<40xi32>)
    -> (tensor<40xi32>, tensor<40xi32>) {
  %r:2 = linalg.generic {indexing_maps = [#ij, #i, #i],
      iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<40x51xi32>)
      outs(%c, %d : tensor<40xi32>, tensor<40xi32>) {
  ^bb0(%x: i32, %o: i32, %p: i32):
    %s = arith.addi %x, %p : i32
    linalg.yield %s, %o : i32, i32
  } -> (tensor<40xi32>, tensor<40xi32>)
  return %r#0, %r#1 : tensor<40xi32>, tensor<40xi32>
}

func.func @count(%a: tensor<40x510xi1>, %c: tensor<40xi1>, %d: tensor<40xi32>)
    -> (tensor<40xi1>, tensor<40xi32>) {
  %one = arith.constant 1 : i32
  %r:2 = linalg.generic {indexing_maps = [#ij, #i, #i],
      iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<40x510xi1>)
      outs(%c, %d : tensor<40xi1>, tensor<40xi32>) {
  ^bb0(%x: i1, %o: i1, %p: i32):
    %s = arith.xori %x, %o : i1
    %t = arith.addi %p, %one : i32
    linalg.yield %s, %t : i1, i32
  } -> (tensor<40xi1>, tensor<40xi32>)
  return %r#0, %r#1 : tensor<40xi1>, tensor<40xi32>
}

func.func @half_maxima(%a: tensor<3x5000xf16>, %c: tensor<3xf16>) -> tensor<3xf16> {
  %r = linalg.reduce {arith.maxnumf}
      ins(%a : tensor<3x5000xf16>)
      outs(%c : tensor<3xf16>) dimensions = [1]
  return %r : tensor<3xf16>
}

func.func @sliced(%a: tensor<60x90xf32>, %c: tensor<30x30xf32>) -> tensor<30x30xf32> {
  %w = arith.constant WEIGHTS : tensor<50x70xf32>
  %s = tensor.extract_slice %a[0, 1][30, 40][2, 2] : tensor<60x90xf32> to tensor<30x40xf32>
  %t = tensor.extract_slice %w[3, 5][40, 30][1, 2] : tensor<50x70xf32> to tensor<40x30xf32>
  %r = linalg.matmul
      ins(%s, %t : tensor<30x40xf32>, tensor<40x30xf32>)
      outs(%c : tensor<30x30xf32>) -> tensor<30x30xf32>
  return %r : tensor<30x30xf32>
}

func.func @iterate(%a: tensor<40x40xf32>, %x: tensor<40x40xf32>) -> tensor<40x40xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %r = scf.for %i = %c0 to %c5 step %c1 iter_args(%t = %x) -> tensor<40x40xf32> {
    %e = tensor.empty() : tensor<40x40xf32>
    %m = linalg.matmul
      ins(%a, %t : tensor<40x40xf32>, tensor<40x40xf32>)
      outs(%e : tensor<40x40xf32>) -> tensor<40x40xf32>
    %h = math.tanh %m : tensor<40x40xf32>
    %s = linalg.softmax dimension(0)
      ins(%h : tensor<40x40xf32>)
      outs(%t : tensor<40x40xf32>) -> tensor<40x40xf32>
    scf.yield %s : tensor<40x40xf32>
  }
  return %r : tensor<40x40xf32>
}

func.func @padded(%a: tensor<1x8x12x12xf32>, %c: tensor<1x20x12x12xf32>) -> tensor<1x20x12x12xf32> {
  %z = arith.constant 0.0 : f32
  %w = arith.constant WEIGHTS : tensor<20x8x3x3xf32>
  %e = math.exp %a : tensor<1x8x12x12xf32>
  %p = tensor.pad %e low[0,0,1,1] high[0,0,1,1] {
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %z : f32
  } : tensor<1x8x12x12xf32> to tensor<1x8x14x14xf32>
  %r = linalg.conv_2d_nchw_fchw
      ins(%p, %w : tensor<1x8x14x14xf32>, tensor<20x8x3x3xf32>)
      outs(%c : tensor<1x20x12x12xf32>) -> tensor<1x20x12x12xf32>
  return %r : tensor<1x20x12x12xf32>
}
