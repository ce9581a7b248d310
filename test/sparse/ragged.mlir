// Hot kernels on rows that are empty, short and full, each against its dense twin. Values are small
// integers, so sums are exact in any order.
// RUN: mlirc run -O0 %s | FileCheck %s
// RUN: env MLIRC_NUM_THREADS=7 mlirc run %s | FileCheck %s
// RUN: sed 's/i64/i32/g; s/f64/f32/g; s/Width = 32/Width = 0/g' %s | mlirc - -o %t.exe
// RUN: env MLIRC_NUM_THREADS=2 %valgrind %t.exe | FileCheck %s
//
// With sums that round, the bits depend on neither the thread count nor, if strict, the level.
// RUN: env MLIRC_NUM_THREADS=1 mlirc run -e rounded %s > %t.one
// RUN: env MLIRC_NUM_THREADS=7 mlirc run -e rounded %s | diff - %t.one
// RUN: mlirc run -O0 -e rounded %s > %t.plain
// RUN: mlirc run --strict-fp -e rounded %s | diff - %t.plain

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed), crdWidth = 32 }>
#CSC = #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed), crdWidth = 32 }>
!Dense = tensor<?x?xf64>
!Sparse = tensor<?x?xf64, #CSR>
!Vector = tensor<?xf64>
#both = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>

// Of every nine rows one is empty, one is full, and the others have ever wider gaps.
func.func private @ragged(%rows: index, %columns: index, %shift: index) -> !Dense {
  %matrix = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %kind = affine.apply affine_map<(i)[shift] -> ((i + shift) mod 9)>(%i)[%shift]
    %square = arith.muli %kind, %kind : index
    %gap = arith.maxui %square, %c1 : index
    %place = arith.addi %i, %j : index
    %rest = arith.remui %place, %gap : index
    %hits = arith.cmpi eq, %rest, %c0 : index
    %has_any = arith.cmpi ne, %kind, %c0 : index
    %is_entry = arith.andi %hits, %has_any : i1
    %small = affine.apply affine_map<(i, j) -> ((i * 3 + j) mod 5 + 1)>(%i, %j)
    %kept = arith.select %is_entry, %small, %c0 : index
    %number = arith.index_cast %kept : index to i32
    %value = arith.sitofp %number : i32 to f64
    tensor.yield %value : f64
  } : !Dense
  return %matrix : !Dense
}

func.func private @compare(%x: !Dense, %y: !Dense) attributes {no_inline} {
  %none = arith.constant dense<0> : tensor<i32>
  %count = linalg.generic {indexing_maps = [#both, #both, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%x, %y : !Dense, !Dense) outs(%none : tensor<i32>) {
  ^bb0(%a: f64, %b: f64, %sum: i32):
    %differs = arith.cmpf une, %a, %b : f64
    %step = arith.extui %differs : i1 to i32
    %next = arith.addi %sum, %step : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  %n = tensor.extract %count[] : tensor<i32>
  vector.print %n : i32 punctuation <no_punctuation>
  return
}

func.func private @compare_vectors(%x: !Vector, %y: !Vector, %size: index) {
  %left = tensor.expand_shape %x [[0, 1]] output_shape [%size, 1] : !Vector into tensor<?x1xf64>
  %right = tensor.expand_shape %y [[0, 1]] output_shape [%size, 1] : !Vector into tensor<?x1xf64>
  %a = tensor.cast %left : tensor<?x1xf64> to !Dense
  %b = tensor.cast %right : tensor<?x1xf64> to !Dense
  call @compare(%a, %b) : (!Dense, !Dense) -> ()
  return
}

// The infinity must reach only the rows that have an entry in its column.
func.func private @matvec(%dense: !Dense, %sparse: !Sparse, %rows: index, %columns: index) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %infinity = arith.divf %one, %zero : f64
  %x = tensor.generate %columns {
  ^bb0(%j: index):
    %is_first = arith.cmpi eq, %j, %c0 : index
    %small = affine.apply affine_map<(j) -> (j mod 7)>(%j)
    %number = arith.index_cast %small : index to i32
    %finite = arith.sitofp %number : i32 to f64
    %value = arith.select %is_first, %infinity, %finite : f64
    tensor.yield %value : f64
  } : !Vector
  %ones = tensor.splat %one[%rows] : !Vector
  %got = linalg.matvec ins(%sparse, %x : !Sparse, !Vector) outs(%ones : !Vector) -> !Vector
  %want = linalg.generic {indexing_maps = [#both, #column, #row],
      iterator_types = ["parallel", "reduction"]}
      ins(%dense, %x : !Dense, !Vector) outs(%ones : !Vector) {
  ^bb0(%a: f64, %b: f64, %sum: f64):
    %is_absent = arith.cmpf oeq, %a, %zero : f64
    %product = arith.mulf %a, %b : f64
    %term = arith.select %is_absent, %zero, %product : f64
    %next = arith.addf %sum, %term : f64
    linalg.yield %next : f64
  } -> !Vector
  call @compare_vectors(%got, %want, %rows) : (!Vector, !Vector, index) -> ()
  return
}

// Integers are subtracted, each scaled by a number of its row.
func.func private @countdown(%dense: !Dense, %sparse: !Sparse, %rows: index) {
  %scales = tensor.generate %rows {
  ^bb0(%i: index):
    %scale = arith.index_cast %i : index to i32
    tensor.yield %scale : i32
  } : tensor<?xi32>
  %got = linalg.generic {indexing_maps = [#both, #row, #row],
      iterator_types = ["parallel", "reduction"]}
      ins(%sparse, %scales : !Sparse, tensor<?xi32>) outs(%scales : tensor<?xi32>) {
  ^bb0(%a: f64, %scale: i32, %rest: i32):
    %number = arith.fptosi %a : f64 to i32
    %term = arith.muli %number, %scale : i32
    %next = arith.subi %rest, %term : i32
    linalg.yield %next : i32
  } -> tensor<?xi32>
  %want = linalg.generic {indexing_maps = [#both, #row, #row],
      iterator_types = ["parallel", "reduction"]}
      ins(%dense, %scales : !Dense, tensor<?xi32>) outs(%scales : tensor<?xi32>) {
  ^bb0(%a: f64, %scale: i32, %rest: i32):
    %number = arith.fptosi %a : f64 to i32
    %term = arith.muli %number, %scale : i32
    %next = arith.subi %rest, %term : i32
    linalg.yield %next : i32
  } -> tensor<?xi32>
  %x = arith.sitofp %got : tensor<?xi32> to !Vector
  %y = arith.sitofp %want : tensor<?xi32> to !Vector
  call @compare_vectors(%x, %y, %rows) : (!Vector, !Vector, index) -> ()
  return
}

func.func private @check(%rows: index, %columns: index, %shift: index) attributes {no_inline} {
  %c4 = arith.constant 4 : index
  %c20 = arith.constant 20 : index
  %a = call @ragged(%rows, %columns, %shift) : (index, index, index) -> !Dense
  %b = call @ragged(%rows, %columns, %c4) : (index, index, index) -> !Dense
  %left = call @ragged(%c20, %rows, %shift) : (index, index, index) -> !Dense
  %sparse_a = sparse_tensor.convert %a : !Dense to !Sparse
  %sparse_b = sparse_tensor.convert %b : !Dense to !Sparse
  %sparse_left = sparse_tensor.convert %left : !Dense to !Sparse
  call @matvec(%a, %sparse_a, %rows, %columns) : (!Dense, !Sparse, index, index) -> ()
  call @countdown(%a, %sparse_a, %rows) : (!Dense, !Sparse, index) -> ()

  %by_columns = sparse_tensor.convert %sparse_a : !Sparse to tensor<?x?xf64, #CSC>
  %back = sparse_tensor.convert %by_columns : tensor<?x?xf64, #CSC> to !Dense
  call @compare(%back, %a) : (!Dense, !Dense) -> ()

  // Values are mapped in one loop, into a new tensor and in place.
  %negated = arith.negf %sparse_a : !Sparse
  %squared = linalg.generic {indexing_maps = [#both], iterator_types = ["parallel", "parallel"]}
      outs(%negated : !Sparse) {
  ^bb0(%value: f64):
    %size = math.absf %value : f64
    %square = arith.mulf %value, %size : f64
    linalg.yield %square : f64
  } -> !Sparse
  %got_squares = sparse_tensor.convert %squared : !Sparse to !Dense
  %minus_a = arith.negf %a : !Dense
  %squares = arith.mulf %a, %minus_a : !Dense
  call @compare(%got_squares, %squares) : (!Dense, !Dense) -> ()

  %no_sum = tensor.empty(%rows, %columns) : !Sparse
  %sparse_sum = linalg.add ins(%sparse_a, %sparse_b : !Sparse, !Sparse)
      outs(%no_sum : !Sparse) -> !Sparse
  %got_sum = sparse_tensor.convert %sparse_sum : !Sparse to !Dense
  %sum = arith.addf %a, %b : !Dense
  call @compare(%got_sum, %sum) : (!Dense, !Dense) -> ()

  %no_product = tensor.empty(%c20, %columns) : !Sparse
  %sparse_product = linalg.matmul ins(%sparse_left, %sparse_a : !Sparse, !Sparse)
      outs(%no_product : !Sparse) -> !Sparse
  %got_product = sparse_tensor.convert %sparse_product : !Sparse to !Dense
  %zero = arith.constant 0.0 : f64
  %zeros = tensor.splat %zero[%c20, %columns] : !Dense
  %product = linalg.matmul ins(%left, %a : !Dense, !Dense) outs(%zeros : !Dense) -> !Dense
  call @compare(%got_product, %product) : (!Dense, !Dense) -> ()
  vector.print punctuation <newline>
  return
}

// CHECK-COUNT-10: {{^000000$}}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c10 = arith.constant 10 : index
  %cases = arith.constant dense<[[0, 5, 0], [5, 0, 0], [1, 300, 0], [1, 301, 1], [2, 13, 1],
      [3000, 7, 2], [11, 4097, 0], [3, 9001, 7], [2, 5000, 7], [703, 1001, 0]]> : tensor<10x3xindex>
  scf.for %case = %c0 to %c10 step %c1 {
    %rows = tensor.extract %cases[%case, %c0] : tensor<10x3xindex>
    %columns = tensor.extract %cases[%case, %c1] : tensor<10x3xindex>
    %shift = tensor.extract %cases[%case, %c2] : tensor<10x3xindex>
    func.call @check(%rows, %columns, %shift) : (index, index, index) -> ()
  }
  return
}

func.func @rounded() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 1500 : index
  %seed = arith.constant 0 : i64
  %prime = arith.constant 1000003 : i64
  %tenth = arith.constant 0.1 : f64
  %dense = call @ragged(%size, %size, %c0) : (index, index, index) -> !Dense
  %sparse = sparse_tensor.convert %dense : !Dense to !Sparse
  %x = tensor.splat %tenth[%size] : !Vector
  %y = linalg.matvec ins(%sparse, %x : !Sparse, !Vector) outs(%x : !Vector) -> !Vector
  %hash = scf.for %i = %c0 to %size step %c1 iter_args(%before = %seed) -> i64 {
    %element = tensor.extract %y[%i] : !Vector
    %bits = arith.bitcast %element : f64 to i64
    %scaled = arith.muli %before, %prime : i64
    %after = arith.addi %scaled, %bits : i64
    scf.yield %after : i64
  }
  return %hash : i64
}
