// RUN: %run-every-way
// RUN: %valgrind %t.exe > /dev/null
// RUN: %round-trip

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
#Slice = #sparse_tensor.encoding<{
  map = (i : #sparse_tensor<slice(?, ?, ?)>, j : #sparse_tensor<slice(?, ?, ?)>)
      -> (i : dense, j : compressed) }>
#TwoOfFour = #sparse_tensor.encoding<{
  map = (i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4]) }>
#same = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
!Matrix = tensor<3x4xf32, #CSR>
!List = tensor<3x4xf32, #COO>
!Space = !sparse_tensor.iter_space<#Vector, lvls = 0>
!Iterator = !sparse_tensor.iterator<#Vector, lvls = 0>

func.func @matrix() -> !Matrix {
  %a = arith.constant sparse<[[2, 3], [0, 1], [2, 0]], [3.0, 1.0, 2.0]> : !Matrix
  return %a : !Matrix
}

// CHECK-LABEL: insertion
// CHECK: pos[1] : ( 0, 1, 2, 4 )
// CHECK: values : ( 1, 7, 2, 7 )
// CHECK: {{^}}3{{$}}
func.func @insertion() {
  vector.print str "insertion\n"
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %seven = arith.constant 7.0 : f32
  %a = call @matrix() : () -> !Matrix
  %b = tensor.insert %seven into %a[%c2, %c3] : !Matrix
  %c = tensor.insert %seven into %b[%c1, %c1] : !Matrix
  sparse_tensor.print %c : !Matrix
  %old = tensor.extract %a[%c2, %c3] : !Matrix
  vector.print %old : f32
  return
}

// CHECK-LABEL: workspace
// CHECK: crd[1] : ( 1, 3 )
// CHECK: values : ( 5, 5 )
func.func @workspace() {
  vector.print str "workspace\n"
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %five = arith.constant 5.0 : f32
  %empty = tensor.empty() : !Matrix
  %values, %filled, %added, %count = sparse_tensor.expand %empty
      : !Matrix to memref<?xf32>, memref<?xi1>, memref<?xindex>
  memref.store %five, %values[%c3] : memref<?xf32>
  memref.store %five, %values[%c1] : memref<?xf32>
  memref.store %c3, %added[%c0] : memref<?xindex>
  memref.store %c1, %added[%c1] : memref<?xindex>
  %a = sparse_tensor.compress %values, %filled, %added, %c2 into %empty[%c1]
      : memref<?xf32>, memref<?xi1>, memref<?xindex>, !Matrix
  %b = sparse_tensor.load %a hasInserts : !Matrix
  sparse_tensor.print %b : !Matrix
  return
}

// CHECK-LABEL: shapes
// CHECK: crd[0] : ( 1, 8, 11 )
// CHECK: dim = ( 5, 4 )
// CHECK: pos[1] : ( 0, 0, 1, 1, 3, 3 )
// CHECK: crd[1] : ( 0, 1 )
// CHECK-NEXT: values : ( 1, 3 )
// CHECK: {{^}}2{{$}}
// CHECK: crd[2] : ( 0, 1, 0, 1, 0, 3 )
// CHECK-NEXT: values : ( 0, 1, 0, 0, 2, 3 )
func.func @shapes() {
  vector.print str "shapes\n"
  %zero = arith.constant 0.0 : f32
  %a = call @matrix() : () -> !Matrix
  %flat = tensor.collapse_shape %a [[0, 1]] : !Matrix into tensor<12xf32, #Vector>
  sparse_tensor.print %flat : tensor<12xf32, #Vector>
  %padded = tensor.pad %a low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !Matrix to tensor<5x4xf32, #CSR>
  sparse_tensor.print %padded : tensor<5x4xf32, #CSR>
  %odd = tensor.extract_slice %a[0, 1] [3, 2] [1, 2] : !Matrix to tensor<3x2xf32, #Slice>
  sparse_tensor.print %odd : tensor<3x2xf32, #Slice>
  %stride = sparse_tensor.slice.stride %odd at 1 : tensor<3x2xf32, #Slice>
  vector.print %stride : index
  %structured = sparse_tensor.convert %a : !Matrix to tensor<3x4xf32, #TwoOfFour>
  sparse_tensor.print %structured : tensor<3x4xf32, #TwoOfFour>
  return
}

// CHECK-LABEL: buffers
// CHECK-NEXT: ( ( 0, 1 ), ( 2, 0 ), ( 2, 3 ), ( 9, 9 ) )
// CHECK-NEXT: 3
// CHECK-NEXT: ( 1, 0, 3 )
func.func @buffers() {
  vector.print str "buffers\n"
  %c0 = arith.constant 0 : index
  %a = call @matrix() : () -> !Matrix
  %list = sparse_tensor.convert %a : !Matrix to !List
  %p = tensor.empty() : tensor<2xindex>
  %c = arith.constant dense<9> : tensor<4x2xindex>
  %v = tensor.empty() : tensor<4xf32>
  %r:6 = sparse_tensor.disassemble %list : !List
      out_lvls(%p, %c : tensor<2xindex>, tensor<4x2xindex>) out_vals(%v : tensor<4xf32>)
      -> (tensor<2xindex>, tensor<4x2xindex>), tensor<4xf32>, (index, i32), index
  %pairs = vector.transfer_read %r#1[%c0, %c0], %c0 : tensor<4x2xindex>, vector<4x2xindex>
  vector.print %pairs : vector<4x2xindex>
  vector.print %r#5 : index
  %columns = sparse_tensor.coordinates %list {level = 1 : index}
      : !List to memref<?xindex, strided<[?], offset: ?>>
  %three = vector.transfer_read %columns[%c0], %c0
      : memref<?xindex, strided<[?], offset: ?>>, vector<3xindex>
  vector.print %three : vector<3xindex>
  return
}

// CHECK-LABEL: iterators
// CHECK-NEXT: 1
// CHECK-NEXT: 3
// CHECK-NEXT: 62
func.func @iterators() {
  vector.print str "iterators\n"
  %zero = arith.constant 0 : i32
  %x = arith.constant sparse<[[1], [3]], [2, 6]> : tensor<5xi32, #Vector>
  %y = arith.constant sparse<[[3], [4]], [10, 7]> : tensor<5xi32, #Vector>
  %xs = sparse_tensor.extract_iteration_space %x lvls = 0 : tensor<5xi32, #Vector> -> !Space
  %ys = sparse_tensor.extract_iteration_space %y lvls = 0 : tensor<5xi32, #Vector> -> !Space
  sparse_tensor.iterate %it in %xs at(%i) : !Space {
    vector.print %i : index
  }
  %total = sparse_tensor.coiterate (%xs, %ys) iter_args(%sum = %zero) : (!Space, !Space) -> i32
  case %left, %right {
    %a = sparse_tensor.extract_value %x at %left : tensor<5xi32, #Vector>, !Iterator
    %b = sparse_tensor.extract_value %y at %right : tensor<5xi32, #Vector>, !Iterator
    %product = arith.muli %a, %b : i32
    %next = arith.addi %sum, %product : i32
    sparse_tensor.yield %next : i32
  }
  case %left, _ {
    %a = sparse_tensor.extract_value %x at %left : tensor<5xi32, #Vector>, !Iterator
    %next = arith.addi %sum, %a : i32
    sparse_tensor.yield %next : i32
  }
  vector.print %total : i32
  return
}

// CHECK-LABEL: outputs
// CHECK: crd[0] : ( 0, 2 )
// CHECK-NEXT: values : ( 1, 6 )
// CHECK: ( 1, 0, 5 )
func.func @outputs() {
  vector.print str "outputs\n"
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %a = call @matrix() : () -> !Matrix
  %empty = tensor.empty() : tensor<3xf32, #Vector>
  %zeros = arith.constant dense<0.0> : tensor<3xf32>
  %r:2 = linalg.generic {indexing_maps = [#same, #row, #row],
                         iterator_types = ["parallel", "reduction"]}
      ins(%a : !Matrix) outs(%empty, %zeros : tensor<3xf32, #Vector>, tensor<3xf32>) {
  ^bb0(%x: f32, %product: f32, %sum: f32):
    %p = sparse_tensor.reduce %x, %product, %one : f32 {
    ^bb0(%u: f32, %v: f32):
      %w = arith.mulf %u, %v : f32
      sparse_tensor.yield %w : f32
    }
    %s = arith.addf %sum, %x : f32
    linalg.yield %p, %s : f32, f32
  } -> (tensor<3xf32, #Vector>, tensor<3xf32>)
  sparse_tensor.print %r#0 : tensor<3xf32, #Vector>
  %sums = vector.transfer_read %r#1[%c0], %one : tensor<3xf32>, vector<3xf32>
  vector.print %sums : vector<3xf32>
  return
}

// The tensor uses the buffers that it is assembled from, but does not see a later change to them.
// CHECK-LABEL: assembled
// CHECK: values : ( 4, 4 )
// CHECK: {{^}}5{{$}}
func.func @assembled(%four: i32) attributes {no_inline} {
  vector.print str "assembled\n"
  %c0 = arith.constant 0 : index
  %five = arith.constant 5 : i32
  %positions = arith.constant dense<[0, 2]> : tensor<2xindex>
  %coordinates = arith.constant dense<[1, 3]> : tensor<2xindex>
  %values = tensor.from_elements %four, %four : tensor<2xi32>
  %x = sparse_tensor.assemble (%positions, %coordinates), %values
      : (tensor<2xindex>, tensor<2xindex>), tensor<2xi32> to tensor<5xi32, #Vector>
  %changed = tensor.insert %five into %values[%c0] : tensor<2xi32>
  sparse_tensor.print %x : tensor<5xi32, #Vector>
  %both = vector.transfer_read %changed[%c0], %five : tensor<2xi32>, vector<2xi32>
  %first = vector.extract %both[0] : i32 from vector<2xi32>
  vector.print %first : i32
  return
}

func.func private @show(%x: tensor<5xi32, #Vector>) attributes {no_inline} {
  sparse_tensor.print %x : tensor<5xi32, #Vector>
  return
}

func.func private @show_doubled(%x: tensor<5xi32, #Vector>) attributes {no_inline} {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%x : tensor<5xi32, #Vector>) {
  ^bb0(%old: i32):
    %new = arith.addi %old, %old : i32
    linalg.yield %new : i32
  } -> tensor<5xi32, #Vector>
  call @show(%y) : (tensor<5xi32, #Vector>) -> ()
  return
}

memref.global "private" @shared : memref<2xi32> = dense<[1, 2]>

func.func private @change_and_show(%x: tensor<5xi32, #Vector>, %four: i32) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %shared = memref.get_global @shared : memref<2xi32>
  memref.store %four, %shared[%c0] : memref<2xi32>
  sparse_tensor.print %x : tensor<5xi32, #Vector>
  return
}

// A function that only reads may see those buffers too, but one that updates the tensor may not.
// CHECK-LABEL: lent
// CHECK: values : ( 8, 8 )
// CHECK: values : ( 4, 4 )
// CHECK: values : ( 1, 2 )
func.func @lent(%four: i32) attributes {no_inline} {
  vector.print str "lent\n"
  %positions = arith.constant dense<[0, 2]> : tensor<2xindex>
  %coordinates = arith.constant dense<[1, 3]> : tensor<2xindex>
  %values = tensor.from_elements %four, %four : tensor<2xi32>
  %x = sparse_tensor.assemble (%positions, %coordinates), %values
      : (tensor<2xindex>, tensor<2xindex>), tensor<2xi32> to tensor<5xi32, #Vector>
  call @show_doubled(%x) : (tensor<5xi32, #Vector>) -> ()
  %y = sparse_tensor.assemble (%positions, %coordinates), %values
      : (tensor<2xindex>, tensor<2xindex>), tensor<2xi32> to tensor<5xi32, #Vector>
  call @show(%y) : (tensor<5xi32, #Vector>) -> ()
  %shared = memref.get_global @shared : memref<2xi32>
  %view = bufferization.to_tensor %shared restrict : memref<2xi32> to tensor<2xi32>
  %z = sparse_tensor.assemble (%positions, %coordinates), %view
      : (tensor<2xindex>, tensor<2xindex>), tensor<2xi32> to tensor<5xi32, #Vector>
  call @change_and_show(%z, %four) : (tensor<5xi32, #Vector>, i32) -> ()
  return
}

func.func @main() {
  call @insertion() : () -> ()
  call @workspace() : () -> ()
  call @shapes() : () -> ()
  call @buffers() : () -> ()
  call @iterators() : () -> ()
  call @outputs() : () -> ()
  %four = arith.constant 4 : i32
  call @assembled(%four) : (i32) -> ()
  call @lent(%four) : (i32) -> ()
  return
}
