// RUN: %run-every-way
// RUN: %valgrind %t.exe

#vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>

func.func private @nonzeros(%dense: tensor<4xf64>) -> memref<?xf64> attributes {no_inline} {
  %sparse = sparse_tensor.convert %dense : tensor<4xf64> to tensor<4xf64, #vector>
  %values = sparse_tensor.values %sparse : tensor<4xf64, #vector> to memref<?xf64>
  return %values : memref<?xf64>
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
  return
}
