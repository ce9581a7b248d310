// Programs that go wrong if a buffer is shared, kept or freed when it should not be.
// RUN: %run-every-way
// RUN: %valgrind %t.exe

func.func private @printMemrefI32(tensor<*xi32>)

func.func private @show(%t: tensor<?xi32>) attributes {no_inline} {
  %any = tensor.cast %t : tensor<?xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

func.func private @iota(%n: index) -> tensor<?xi32> attributes {no_inline} {
  %t = tensor.generate %n {
  ^bb0(%i: index):
    %x = arith.index_cast %i : index to i32
    tensor.yield %x : i32
  } : tensor<?xi32>
  return %t : tensor<?xi32>
}

func.func private @doubled(%t: tensor<?xi32>) -> tensor<?xi32> {
  %r = linalg.add ins(%t, %t : tensor<?xi32>, tensor<?xi32>) outs(%t : tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

func.func private @slices(%n: index) attributes {no_inline} {
  %t = call @iota(%n) : (index) -> tensor<?xi32>
  // The halves change places.
  %low = tensor.extract_slice %t[0] [2] [1] : tensor<?xi32> to tensor<2xi32>
  %high = tensor.extract_slice %t[2] [2] [1] : tensor<?xi32> to tensor<2xi32>
  %half = tensor.insert_slice %high into %t[0] [2] [1] : tensor<2xi32> into tensor<?xi32>
  %swapped = tensor.insert_slice %low into %half[2] [2] [1] : tensor<2xi32> into tensor<?xi32>
  // CHECK: [2, 3, 0, 1]
  call @show(%swapped) : (tensor<?xi32>) -> ()

  // The whole is read between the update of a slice and its return.
  %even = tensor.extract_slice %swapped[0] [2] [2] : tensor<?xi32> to tensor<2xi32>
  %nine = arith.constant 9 : i32
  %nines = linalg.fill ins(%nine : i32) outs(%even : tensor<2xi32>) -> tensor<2xi32>
  // CHECK: [2, 3, 0, 1]
  call @show(%swapped) : (tensor<?xi32>) -> ()
  %mixed = tensor.insert_slice %nines into %swapped[0] [2] [2] : tensor<2xi32> into tensor<?xi32>

  // Source and destination overlap.
  %front = tensor.extract_slice %mixed[0] [3] [1] : tensor<?xi32> to tensor<3xi32>
  %shifted = tensor.insert_slice %front into %mixed[1] [3] [1] : tensor<3xi32> into tensor<?xi32>
  // CHECK: [9, 9, 3, 9]
  call @show(%shifted) : (tensor<?xi32>) -> ()
  return
}

func.func private @control(%n: index) attributes {no_inline} {
  %t = call @iota(%n) : (index) -> tensor<?xi32>
  %f = func.constant @doubled : (tensor<?xi32>) -> tensor<?xi32>
  %chosen = scf.index_switch %n -> tensor<?xi32>
  case 4 {
    %d = func.call_indirect %f(%t) : (tensor<?xi32>) -> tensor<?xi32>
    scf.yield %d : tensor<?xi32>
  }
  default {
    scf.yield %t : tensor<?xi32>
  }
  %c3 = arith.constant 3 : index
  %c40 = arith.constant 40 : i32
  %grown = scf.while (%u = %chosen) : (tensor<?xi32>) -> tensor<?xi32> {
    %last = tensor.extract %u[%c3] : tensor<?xi32>
    %small = arith.cmpi slt, %last, %c40 : i32
    scf.condition(%small) %u : tensor<?xi32>
  } do {
  ^bb0(%u: tensor<?xi32>):
    %d = func.call @doubled(%u) : (tensor<?xi32>) -> tensor<?xi32>
    scf.yield %d : tensor<?xi32>
  }
  %reversed = scf.forall (%i) in (%n) shared_outs(%out = %grown) -> tensor<?xi32> {
    %from = arith.subi %c3, %i : index
    %one = tensor.extract_slice %grown[%from] [1] [1] : tensor<?xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i] [1] [1] : tensor<1xi32> into tensor<?xi32>
    }
  }
  // CHECK: [48, 32, 16, 0]
  // CHECK: [0, 1, 2, 3]
  call @show(%reversed) : (tensor<?xi32>) -> ()
  call @show(%t) : (tensor<?xi32>) -> ()

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.parallel (%i) = (%c0) to (%n) step (%c1) init(%t) -> tensor<?xi32> {
    scf.reduce(%t : tensor<?xi32>) {
    ^bb0(%a: tensor<?xi32>, %b: tensor<?xi32>):
      %sum = arith.addi %a, %b : tensor<?xi32>
      scf.reduce.return %sum : tensor<?xi32>
    }
  }
  // CHECK: [0, 5, 10, 15]
  call @show(%total) : (tensor<?xi32>) -> ()
  return
}

func.func private @consume(%m: memref<?xi32>) attributes {no_inline} {
  memref.dealloc %m : memref<?xi32>
  return
}

func.func private @memrefs(%n: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %t = call @iota(%n) : (index) -> tensor<?xi32>
  %m = bufferization.to_buffer %t : tensor<?xi32> to memref<?xi32>
  %before = bufferization.to_tensor %m restrict : memref<?xi32> to tensor<?xi32>
  memref.store %seven, %m[%c0] : memref<?xi32>
  %after = bufferization.to_tensor %m : memref<?xi32> to tensor<?xi32>
  // CHECK: [0, 1, 2, 3]
  // CHECK: [7, 1, 2, 3]
  call @show(%before) : (tensor<?xi32>) -> ()
  call @show(%after) : (tensor<?xi32>) -> ()

  // The program frees the first of these. The others pass through a branch, and it does not.
  %given = bufferization.to_buffer %t read_only : tensor<?xi32> to memref<?xi32>
  call @consume(%given) : (memref<?xi32>) -> ()
  %a = bufferization.to_buffer %t : tensor<?xi32> to memref<?xi32>
  %b = bufferization.to_buffer %after : tensor<?xi32> to memref<?xi32>
  %none = arith.cmpi eq, %n, %c0 : index
  %either = scf.if %none -> memref<?xi32> {
    scf.yield %a : memref<?xi32>
  } else {
    scf.yield %b : memref<?xi32>
  }
  %clone = bufferization.clone %either : memref<?xi32> to memref<?xi32>
  %last = bufferization.to_tensor %clone : memref<?xi32> to tensor<?xi32>
  %yes = arith.constant true
  bufferization.dealloc (%clone, %clone : memref<?xi32>, memref<?xi32>) if (%yes, %yes)
  // CHECK: [7, 1, 2, 3]
  call @show(%last) : (tensor<?xi32>) -> ()

  %c = bufferization.to_buffer %t : tensor<?xi32> to memref<?xi32>
  cf.cond_br %none, ^end(%b : memref<?xi32>), ^end(%c : memref<?xi32>)
^end(%final: memref<?xi32>):
  memref.store %seven, %final[%c0] : memref<?xi32>
  %stored = bufferization.to_tensor %final restrict : memref<?xi32> to tensor<?xi32>
  // CHECK: [7, 1, 2, 3]
  // CHECK: [0, 1, 2, 3]
  call @show(%stored) : (tensor<?xi32>) -> ()
  call @show(%t) : (tensor<?xi32>) -> ()
  return
}

func.func private @squared(%t: tensor<*xi32>) -> (tensor<*xi32>, tensor<*xi32>) attributes {no_inline} {
  %square = arith.muli %t, %t : tensor<*xi32>
  return %square, %t : tensor<*xi32>, tensor<*xi32>
}

func.func @main() {
  %c4 = arith.constant 4 : index
  call @slices(%c4) : (index) -> ()
  call @control(%c4) : (index) -> ()
  call @memrefs(%c4) : (index) -> ()

  %matrix = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %any = tensor.cast %matrix : tensor<2x3xi32> to tensor<*xi32>
  %both:2 = call @squared(%any) : (tensor<*xi32>) -> (tensor<*xi32>, tensor<*xi32>)
  // CHECK: sizes = [2, 3]
  // CHECK: [16, 25, 36]
  // CHECK: [4, 5, 6]
  call @printMemrefI32(%both#0) : (tensor<*xi32>) -> ()
  call @printMemrefI32(%both#1) : (tensor<*xi32>) -> ()
  return
}
