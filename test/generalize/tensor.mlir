// RUN: %run-every-way
// RUN: %valgrind %t.exe
// RUN: %round-trip

// Prints the first eight elements in row-major order, and -1 for those that it lacks.
func.func private @show(%t: tensor<*xf32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rank = tensor.rank %t : tensor<*xf32>
  %count = scf.for %i = %c0 to %rank step %c1 iter_args(%product = %c1) -> index {
    %size = tensor.dim %t, %i : tensor<*xf32>
    %next = arith.muli %product, %size : index
    scf.yield %next : index
  }
  %shape = tensor.from_elements %count : tensor<1xindex>
  %flat = tensor.reshape %t(%shape) : (tensor<*xf32>, tensor<1xindex>) -> tensor<?xf32>
  %none = arith.constant -1.0 : f32
  %v = vector.transfer_read %flat[%c0], %none : tensor<?xf32>, vector<8xf32>
  vector.print %v : vector<8xf32>
  return
}

func.func @main() {
  %m = arith.constant dense<[[1., 2., 3.], [4., 5., 6.]]> : tensor<2x3xf32>
  %zero = arith.constant 0.0 : f32

  %row = arith.constant dense<[[1., 2., 3.]]> : tensor<1x3xf32>
  %padded = tensor.pad %row low[0, 1] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x3xf32> to tensor<2x4xf32>
  %padded_any = tensor.cast %padded : tensor<2x4xf32> to tensor<*xf32>
  // CHECK: ( 0, 1, 2, 3, 0, 0, 0, 0 )
  call @show(%padded_any) : (tensor<*xf32>) -> ()

  // This body would read out of bounds if it ran for the middle.
  %wrapped = tensor.pad %row low[0, 0] high[0, 2] {
  ^bb0(%i: index, %j: index):
    %c3 = arith.constant 3 : index
    %k = arith.subi %j, %c3 : index
    %x = tensor.extract %row[%i, %k] : tensor<1x3xf32>
    tensor.yield %x : f32
  } : tensor<1x3xf32> to tensor<1x?xf32>
  %wrapped_any = tensor.cast %wrapped : tensor<1x?xf32> to tensor<*xf32>
  // CHECK: ( 1, 2, 3, 1, 2, -1, -1, -1 )
  call @show(%wrapped_any) : (tensor<*xf32>) -> ()

  %column = tensor.splat %zero : tensor<2x1xf32>
  %nothing = tensor.splat %zero : tensor<2x0xf32>
  %joined = tensor.concat dim(1) %column, %nothing, %m : (tensor<2x1xf32>, tensor<2x0xf32>, tensor<2x3xf32>) -> tensor<2x4xf32>
  %joined_any = tensor.cast %joined : tensor<2x4xf32> to tensor<*xf32>
  // CHECK: ( 0, 1, 2, 3, 0, 4, 5, 6 )
  call @show(%joined_any) : (tensor<*xf32>) -> ()

  %places = arith.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %columns = tensor.gather %m[%places] gather_dims([1]) : (tensor<2x3xf32>, tensor<2x1xi32>) -> tensor<2x2xf32>
  %columns_any = tensor.cast %columns : tensor<2x2xf32> to tensor<*xf32>
  // CHECK: ( 3, 6, 1, 4, -1, -1, -1, -1 )
  call @show(%columns_any) : (tensor<*xf32>) -> ()

  %parts = arith.constant dense<[[[7.], [8.]], [[9.], [10.]]]> : tensor<2x2x1xf32>
  %spread = tensor.scatter %parts into %m[%places] scatter_dims([1]) unique : (tensor<2x2x1xf32>, tensor<2x3xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
  %spread_any = tensor.cast %spread : tensor<2x3xf32> to tensor<*xf32>
  // CHECK: ( 9, 2, 7, 10, 5, 8, -1, -1 )
  call @show(%spread_any) : (tensor<*xf32>) -> ()

  %bits = arith.constant dense<[0x3F800000, 0xC0000000]> : tensor<2xui32>
  %floats = tensor.bitcast %bits : tensor<2xui32> to tensor<2xf32>
  %floats_any = tensor.cast %floats : tensor<2xf32> to tensor<*xf32>
  // CHECK: ( 1, -2, -1, -1, -1, -1, -1, -1 )
  call @show(%floats_any) : (tensor<*xf32>) -> ()

  %corner = tensor.extract_slice %m[0, 1] [2, 2] [1, 1] : tensor<2x3xf32> to tensor<2x2xf32>
  %shape = arith.constant dense<[4, 1]> : tensor<2xi32>
  %tall = tensor.reshape %corner(%shape) : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %tall_any = tensor.cast %tall : tensor<?x?xf32> to tensor<*xf32>
  // CHECK: ( 2, 3, 5, 6, -1, -1, -1, -1 )
  call @show(%tall_any) : (tensor<*xf32>) -> ()
  return
}
