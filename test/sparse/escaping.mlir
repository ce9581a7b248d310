// RUN: %run-every-way
// RUN: %valgrind %t.exe

#vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>

func.func private @nonzeros(%dense: tensor<4xf64>) -> memref<?xf64> attributes {no_inline} {
  %sparse = sparse_tensor.convert %dense : tensor<4xf64> to tensor<4xf64, #vector>
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  return %values : memref<?xf64>
}

func.func private @values_of(%sparse: tensor<4xf64, #vector>) -> memref<?xf64> attributes {no_inline} {
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  return %values : memref<?xf64>
}

func.func private @with_values(%dense: tensor<4xf64>) -> (tensor<4xf64, #vector>, memref<?xf64>) attributes {no_inline} {
  %sparse = sparse_tensor.convert %dense : tensor<4xf64> to tensor<4xf64, #vector>
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  return %sparse, %values : tensor<4xf64, #vector>, memref<?xf64>
}

func.func private @print_first(%values: memref<?xf64>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %first = memref.load %values[%c0] : memref<?xf64>
  vector.print %first : f64
  return
}

func.func private @round_a_loop(%dense: tensor<4xf64>, %again: i1) attributes {no_inline} {
  %false = arith.constant false
  %sparse = sparse_tensor.convert %dense : tensor<4xf64> to tensor<4xf64, #vector>
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  cf.cond_br %again, ^loop(%values, %again : memref<?xf64>, i1), ^done(%values : memref<?xf64>)
^loop(%before: memref<?xf64>, %more: i1):
  %doubled = arith.addf %dense, %dense : tensor<4xf64>
  %next = sparse_tensor.convert %doubled : tensor<4xf64> to tensor<4xf64, #vector>
  %after = sparse_tensor.values %next : tensor<4xf64, #vector> to memref<?xf64>
  cf.cond_br %more, ^loop(%after, %false : memref<?xf64>, i1), ^done(%before : memref<?xf64>)
^done(%last: memref<?xf64>):
  call @print_first(%last) : (memref<?xf64>) -> ()
  return
}

func.func private @through_memory(%dense: tensor<4xf64>) attributes {no_inline} {
  %cell = memref.alloc() : memref<memref<?xf64>>
  %sparse = sparse_tensor.convert %dense : tensor<4xf64> to tensor<4xf64, #vector>
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  memref.store %values, %cell[] : memref<memref<?xf64>>
  %loaded = memref.load %cell[] : memref<memref<?xf64>>
  memref.dealloc %cell : memref<memref<?xf64>>
  call @print_first(%loaded) : (memref<?xf64>) -> ()
  return
}

// Only the dealloc_tensor can tell how long the copied cell is in use.
func.func private @through_copied_memory(%dense: tensor<4xf64>, %far: memref<memref<?xf64>>) attributes {no_inline} {
  %cell = memref.alloca() : memref<memref<?xf64>>
  %sparse = sparse_tensor.convert %dense : tensor<4xf64> to tensor<4xf64, #vector>
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  memref.store %values, %cell[] : memref<memref<?xf64>>
  linalg.copy ins(%cell : memref<memref<?xf64>>) outs(%far : memref<memref<?xf64>>)
  %loaded = memref.load %far[] : memref<memref<?xf64>>
  call @print_first(%loaded) : (memref<?xf64>) -> ()
  bufferization.dealloc_tensor %sparse : tensor<4xf64, #vector>
  return
}

func.func private @through_address(%dense: tensor<4xf64>) attributes {no_inline} {
  %sparse = sparse_tensor.convert %dense : tensor<4xf64> to tensor<4xf64, #vector>
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  %address = memref.extract_aligned_pointer_as_index %values : memref<?xf64> -> index
  %number = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %number : i64 to !llvm.ptr
  %first = llvm.load %pointer : !llvm.ptr -> f64
  vector.print %first : f64
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %dense = arith.constant dense<[0.0, 2.0, 0.0, 4.0]> : tensor<4xf64>
  // The values outlive their tensor, and both are freed.
  %values = call @nonzeros(%dense) : (tensor<4xf64>) -> memref<?xf64>
  %second = memref.load %values[%c1] : memref<?xf64>
  // CHECK: 4
  vector.print %second : f64

  %coordinates = scf.execute_region -> memref<?xindex> {
    %sparse = sparse_tensor.convert %dense : tensor<4xf64> to tensor<4xf64, #vector>
    %stored = sparse_tensor.coordinates %sparse {level = 0 : index} : tensor<4xf64, #vector> to memref<?xindex>
    scf.yield %stored : memref<?xindex>
  }
  %last = memref.load %coordinates[%c1] : memref<?xindex>
  // CHECK-NEXT: 3
  vector.print %last : index

  %given = sparse_tensor.convert %dense : tensor<4xf64> to tensor<4xf64, #vector>
  %of_argument = call @values_of(%given) : (tensor<4xf64, #vector>) -> memref<?xf64>
  // CHECK-NEXT: 2
  call @print_first(%of_argument) : (memref<?xf64>) -> ()
  %both:2 = call @with_values(%dense) : (tensor<4xf64>) -> (tensor<4xf64, #vector>, memref<?xf64>)
  // CHECK-NEXT: 2
  call @print_first(%both#1) : (memref<?xf64>) -> ()
  %true = arith.constant true
  // CHECK-NEXT: 4
  call @round_a_loop(%dense, %true) : (tensor<4xf64>, i1) -> ()
  // CHECK-NEXT: 2
  call @through_memory(%dense) : (tensor<4xf64>) -> ()
  // CHECK-NEXT: 2
  call @through_address(%dense) : (tensor<4xf64>) -> ()
  %far = memref.alloca() : memref<memref<?xf64>>
  // CHECK-NEXT: 2
  call @through_copied_memory(%dense, %far) : (tensor<4xf64>, memref<memref<?xf64>>) -> ()
  return
}
