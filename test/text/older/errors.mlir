// RUN: %expect-errors %s

func @f(%i: index) {
  linalg.tiled_loop (%x) = (%i) to (%i) step (%i) { } // error: was removed from MLIR; write 'scf.for'
}
// -----
func @f(%v: vector<4xf32>, %i: index) {
  %0 = vector.extract_map %v[%i] : vector<4xf32> to vector<1xf32> // error: was removed from MLIR
}
// -----
#S = #sparse_tensor.encoding<{dimLevelType = ["dense"], bitWidth = 8}> // error: expected a key of a sparse encoding
// -----
#S = #sparse_tensor.encoding<{dimLevelType = ["compressed"]}>
func @f(%s: tensor<4xf32, #S>, %i: index) {
  %0 = sparse_tensor.pointers %s, %i : tensor<4xf32, #S> to memref<?xindex> // error: must be a constant
}
// -----
func @f(%x: f64) {
  %0 = vector.splat %x : vector<4xf32> // error: used as f32, but its type is f64
}
