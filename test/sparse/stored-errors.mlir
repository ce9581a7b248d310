// RUN: %expect-errors %s -c -o %t.o

#vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
func.func @address(%sparse: tensor<4xf64, #vector>, %far: memref<index>) {
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  %address = memref.extract_aligned_pointer_as_index %values : memref<?xf64> -> index
  memref.store %address, %far[] : memref<index> // error: cannot see its last use; end the tensor's block
  return
}

// -----
#vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
func.func @address_moved_on(%sparse: tensor<4xf64, #vector>, %far: memref<index>) {
  %near = memref.alloca() : memref<index>
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  %address = memref.extract_aligned_pointer_as_index %values : memref<?xf64> -> index
  memref.store %address, %near[] : memref<index> // error: cannot see its last use
  memref.copy %near, %far : memref<index> to memref<index>
  return
}

// -----
#vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
memref.global @shared : memref<memref<?xf64>> = uninitialized
func.func @public_cell(%sparse: tensor<4xf64, #vector>) {
  %cell = memref.get_global @shared : memref<memref<?xf64>>
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  memref.store %values, %cell[] : memref<memref<?xf64>> // error: because of <stdin>:4:11
  return
}

// -----
#vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
memref.global "private" @kept : memref<memref<?xf64>> = uninitialized
func.func @keep(%values: memref<?xf64>) {
  %cell = memref.get_global @kept : memref<memref<?xf64>>
  memref.store %values, %cell[] : memref<memref<?xf64>> // error: cannot see its last use
  return
}
func.func @indirectly(%sparse: tensor<4xf64, #vector>, %function: (memref<?xf64>) -> ()) {
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  call_indirect %function(%values) : (memref<?xf64>) -> ()
  return
}
