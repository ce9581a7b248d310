// Updates that must make no copy, and no allocation inside a loop.
// RUN: mlirc opt %s --canonicalize --one-shot-bufferize | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=memref.alloc --implicit-check-not=iter_args

// The loop writes every element, so there is no fill either.
// CHECK-LABEL: @elements
// CHECK: memref.alloc
// CHECK-NOT: linalg.generic
// CHECK: memref.store
func.func @elements(%n: index) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = tensor.empty(%n) : tensor<?xindex>
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%t = %empty) -> tensor<?xindex> {
    %next = tensor.insert %i into %t[%i] : tensor<?xindex>
    scf.yield %next : tensor<?xindex>
  }
  return %all : tensor<?xindex>
}

// Tiles of strips, through nested loops and a branch.
// CHECK-LABEL: @tiles
// CHECK: memref.alloc
func.func @tiles(%x: f32, %skipped: index) -> tensor<64x64xf32> {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %start = tensor.splat %x : tensor<64x64xf32>
  %all = scf.for %i = %c0 to %c64 step %c8 iter_args(%t = %start) -> tensor<64x64xf32> {
    %strip = tensor.extract_slice %t[%i, 0] [8, 64] [1, 1] : tensor<64x64xf32> to tensor<8x64xf32>
    %done = scf.for %j = %c0 to %c64 step %c8 iter_args(%s = %strip) -> tensor<8x64xf32> {
      %tile = tensor.extract_slice %s[0, %j] [8, 8] [1, 1] : tensor<8x64xf32> to tensor<8x8xf32>
      %skip = arith.cmpi eq, %j, %skipped : index
      %new = scf.if %skip -> tensor<8x8xf32> {
        scf.yield %tile : tensor<8x8xf32>
      } else {
        %e = linalg.exp ins(%tile : tensor<8x8xf32>) outs(%tile : tensor<8x8xf32>) -> tensor<8x8xf32>
        scf.yield %e : tensor<8x8xf32>
      }
      %back = tensor.insert_slice %new into %s[0, %j] [8, 8] [1, 1] : tensor<8x8xf32> into tensor<8x64xf32>
      scf.yield %back : tensor<8x64xf32>
    }
    %back = tensor.insert_slice %done into %t[%i, 0] [8, 64] [1, 1] : tensor<8x64xf32> into tensor<64x64xf32>
    scf.yield %back : tensor<64x64xf32>
  }
  return %all : tensor<64x64xf32>
}

// Each row is computed where it belongs.
// CHECK-LABEL: @rows
// CHECK: memref.alloc
// CHECK-NOT: linalg.generic
// CHECK: scf.forall
func.func @rows(%in: tensor<16x512xf32>) -> tensor<16x512xf32> {
  %empty = tensor.empty() : tensor<16x512xf32>
  %all = scf.forall (%i) in (16) shared_outs(%out = %empty) -> tensor<16x512xf32> {
    %row = tensor.extract_slice %in[%i, 0] [1, 512] [1, 1] : tensor<16x512xf32> to tensor<512xf32>
    %root = math.sqrt %row : tensor<512xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %root into %out[%i, 0] [1, 512] [1, 1] : tensor<512xf32> into tensor<16x512xf32>
    }
  }
  return %all : tensor<16x512xf32>
}

// CHECK-LABEL: @concatenated
// CHECK: memref.alloc
// CHECK-COUNT-2: linalg.generic
// CHECK-NOT: linalg.generic
func.func @concatenated(%a: tensor<4x?xf32>, %b: tensor<4x9xf32>) -> tensor<4x?xf32> {
  %left = math.exp %a : tensor<4x?xf32>
  %right = math.log %b : tensor<4x9xf32>
  %both = tensor.concat dim(1) %left, %right : (tensor<4x?xf32>, tensor<4x9xf32>) -> tensor<4x?xf32>
  return %both : tensor<4x?xf32>
}

// The second op writes over its input.
// CHECK-LABEL: @chain
// CHECK: memref.alloc
func.func @chain(%a: tensor<?xf32>) -> tensor<?xf32> {
  %e = math.exp %a : tensor<?xf32>
  %s = arith.addf %e, %a : tensor<?xf32>
  return %s : tensor<?xf32>
}

// CHECK-LABEL: @writable
func.func @writable(%t: tensor<?xf32> {bufferization.writable = true}, %x: f32, %i: index, %j: index) -> f32 {
  %changed = tensor.insert %x into %t[%i] : tensor<?xf32>
  %y = tensor.extract %changed[%j] : tensor<?xf32>
  return %y : f32
}

// CHECK-LABEL: @through_memrefs
func.func @through_memrefs(%in: memref<8x8xf32>, %sum: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %a = bufferization.to_tensor %in restrict : memref<8x8xf32> to tensor<8x8xf32>
  %c = bufferization.to_tensor %sum restrict writable : memref<8x8xf32> to tensor<8x8xf32>
  %product = linalg.matmul ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  bufferization.materialize_in_destination %product in writable %sum : (tensor<8x8xf32>, memref<8x8xf32>) -> ()
  %negated = arith.negf %a : tensor<8x8xf32>
  bufferization.materialize_in_destination %negated in restrict writable %out : (tensor<8x8xf32>, memref<8x8xf32>) -> ()
  return
}

// Tensors that are only chosen between, or carried along, and read.
// CHECK-LABEL: @borrowed
func.func @borrowed(%a: tensor<?xf32>, %b: tensor<?xf32>, %first: i1, %n: index, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %same = scf.for %i = %c0 to %n step %c1 iter_args(%t = %a) -> tensor<?xf32> {
    %either = scf.if %first -> tensor<?xf32> {
      scf.yield %t : tensor<?xf32>
    } else {
      scf.yield %b : tensor<?xf32>
    }
    %x = tensor.extract %either[%i] : tensor<?xf32>
    memref.store %x, %out[%i] : memref<?xf32>
    scf.yield %t : tensor<?xf32>
  }
  return
}
