// What `opt` prints is today's spelling, which upstream reads.
// RUN: mlirc opt %s | tee %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null

// CHECK-LABEL: @attributes
// CHECK-SAME: vector<2x[2]x[4]xf32>
// CHECK-SAME: vector<4x!llvm.ptr>
// CHECK-SAME: vector<[4]xf32>
// CHECK-SAME: a.list = array<i64: 1, -2>
// CHECK-SAME: a.none = dense_resource<__elided__> : tensor<1xf32>
func.func private @attributes(vector<2x[2x4]xf32>, !llvm.vec<4 x ptr>, !llvm.vec<? x 4 x f32>)
    attributes {a.list = [:i64 1, -2], a.none = opaque<"builtin", "0xDEADBEEF"> : tensor<1xf32>}

// CHECK: func.func private @generic(index)
"builtin.func"() ({}) {sym_name = "generic", sym_visibility = "private", type = (index) -> ()} : () -> ()

// CHECK-LABEL: @shapes
func.func @shapes(%t: tensor<?xf32>, %m: memref<?xf32>, %i: index) {
  // CHECK: %[[N:.*]] = arith.divui
  // CHECK: output_shape{{ ?}}[%[[N]], 2]
  %0 = tensor.expand_shape %t [[0, 1]] : tensor<?xf32> into tensor<?x2xf32>
  // CHECK: materialize_in_destination {{.*}} in writable
  memref.tensor_store %t, %m : memref<?xf32>
  // CHECK: memref<?xf32> to tensor<?xf32>
  %1 = bufferization.to_tensor %m restrict : memref<?xf32>
  // CHECK: materialize_in_destination {{.*}} -> tensor<?xf32>
  %2 = bufferization.copy_tensor %t, %1 : tensor<?xf32>
  // CHECK: alloc_tensor() : tensor<4xf32>
  %3 = bufferization.alloc_tensor() {bufferization.escape = [false]} : tensor<4xf32>
  // CHECK: tensor.extract_slice %{{.*}}[0] [%{{.*}}] [1]
  %4 = "tensor.extract_slice"(%t, %i) {operand_segment_sizes = dense<[1, 0, 1, 0]> : vector<4xi32>,
      static_offsets = [0], static_sizes = [-1], static_strides = [1]} : (tensor<?xf32>, index) -> tensor<?xf32>
  // CHECK: %[[VIEW:.*]] = memref.subview {{.*}} strided<[2], offset: 1>>
  // CHECK: memref.cast %[[VIEW]]
  %view = memref.subview %m[1] [2] [2] : memref<?xf32> to memref<2xf32, strided<[?], offset: ?>>
  // CHECK: scf.forall {{.*}} shared_outs(%[[OUT:.*]] = %
  // CHECK: into %[[OUT]][
  %5 = scf.foreach_thread (%k) in (%i) -> (tensor<4xf32>) {
    scf.foreach_thread.perform_concurrently {
      tensor.parallel_insert_slice %3 into %3[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}

// CHECK-LABEL: @structured
func.func @structured(%a: memref<4x4xi8>, %c: memref<4x4xi32>, %b: tensor<2x4x4xf32>, %x: i16) {
  // CHECK: linalg.matmul {{.*}}cast_unsigned
  linalg.matmul_unsigned ins(%a, %a : memref<4x4xi8>, memref<4x4xi8>) outs(%c : memref<4x4xi32>)
  // CHECK: linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>
  %0 = linalg.batch_matmul_transpose_a ins(%b, %b : tensor<2x4x4xf32>, tensor<2x4x4xf32>)
      outs(%b : tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
  // CHECK: linalg.copy
  // CHECK: arith.extsi {{.*}} i16 to i32
  // CHECK: linalg.elementwise {{.*}}<mul>
  // CHECK: memref.dealloc
  linalg.elemwise_binary {fun = #linalg.binary_fn<mul>} ins(%a, %x : memref<4x4xi8>, i16) outs(%c : memref<4x4xi32>)
  // CHECK: linalg.map
  linalg.map ins(%c : memref<4x4xi32>) outs(%c : memref<4x4xi32>) (%e: i32) { linalg.yield %e : i32 }
  return
}

// CHECK-LABEL: @vectors
func.func @vectors(%v: vector<4xf32>, %w: vector<2x4xf32>, %r: vector<2xf32>, %k: vector<4xi1>,
                   %l: vector<2x4xi1>, %m: memref<4xf32>, %f: f32, %i: index) {
  // CHECK: llvm.intr.matrix.transpose
  %0 = vector.flat_transpose %v {rows = 2 : i32, columns = 2 : i32} : vector<4xf32> -> vector<4xf32>
  // CHECK: llvm.intr.matrix.multiply
  %1 = vector.matrix_multiply %v, %v {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32}
      : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  // CHECK: %[[MASK:.*]] = arith.andi {{.*}} : vector<2x4xi1>
  // CHECK: vector.mask %[[MASK]]
  %2 = vector.contract {iterator_types = ["parallel", "reduction"], indexing_maps = [
      affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
      %w, %v, %r, %l, %k : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  // CHECK: vector.insert {{.*}}[1] :
  %3 = vector.insert %v, %w[1 : i64] : vector<4xf32> into vector<2x4xf32>
  // CHECK: memref.atomic_rmw minimumf
  %4 = memref.atomic_rmw minf %f, %m[%i] : (f32, memref<4xf32>) -> f32
  return
}

!node = !llvm.ptr<struct<"node", (i32, ptr<struct<"node">>)>>
llvm.func @printf(!llvm.ptr<i8>, ...) -> i32

// CHECK-LABEL: @pointers
llvm.func @pointers(%n: !node, %f: !llvm.ptr<func<i32 (i32)>>, %l: i64, %v: vector<2xi32>) {
  %0 = llvm.mlir.constant(0 : i32) : i32
  %no = llvm.mlir.constant(false) : i1
  // CHECK: llvm.getelementptr %{{.*}}[%{{.*}}, 0] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<"node", (i32, ptr)>
  %p = llvm.getelementptr %n[%l, %0] : (!node, i64, i32) -> !llvm.ptr<i32>
  // CHECK: llvm.load {{.*}} : !llvm.ptr -> i32
  %x = llvm.load %p : !llvm.ptr<i32>
  // CHECK: llvm.store {{.*}} : i32, !llvm.ptr
  llvm.store %x, %p : !llvm.ptr<i32>
  // CHECK: monotonic : !llvm.ptr, i32
  %1 = llvm.atomicrmw add %p, %x monotonic : i32
  // CHECK: monotonic : !llvm.ptr, i32
  %2 = llvm.cmpxchg %p, %x, %x acq_rel monotonic : i32
  // CHECK: llvm.extractvalue %{{.*}}[0] :
  %3 = llvm.extractvalue %2[0 : index] : !llvm.struct<(i32, i1)>
  // CHECK: : !llvm.ptr, (i32) -> i32
  %4 = llvm.call %f(%x) : (i32) -> i32
  %null = llvm.mlir.null : !llvm.ptr<i8>
  // CHECK: vararg(!llvm.func<i32 (ptr, ...)>)
  %5 = llvm.call @printf(%null) : (!llvm.ptr<i8>) -> i32
  // CHECK: isVolatile = false
  "llvm.intr.memcpy"(%null, %null, %l, %no) : (!llvm.ptr<i8>, !llvm.ptr<i8>, i64, i1) -> ()
  // CHECK: is_zero_poison = false
  %6 = "llvm.intr.ctlz"(%x, %no) : (i32, i1) -> i32
  // CHECK: [0, 3] : vector<2xi32>
  %7 = llvm.shufflevector %v, %v [0 : i32, 3 : i32] : vector<2xi32>, vector<2xi32>
  llvm.return
}

#COO = #sparse_tensor.encoding<{lvlTypes = ["compressed-nu", "singleton"], posWidth = 32}>
#BSR = #sparse_tensor.encoding<{dimLevelType = ["compressed", "compressed", "dense", "dense"],
  higherOrdering = affine_map<(i, j) -> (i floordiv 2, j floordiv 2, i mod 2, j mod 2)>}>
#SV = #sparse_tensor.encoding<{lvlTypes = ["compressed"]}>

// CHECK-LABEL: @encodings
// CHECK-SAME: (d0 : compressed(nonunique), d1 : singleton), posWidth = 32
// CHECK-SAME: (d0 floordiv 2 : compressed, d1 floordiv 2 : compressed, d0 mod 2 : dense, d1 mod 2 : dense)
// CHECK-SAME: d0 : #sparse_tensor<slice(0, 4, 1)>{{.*}} d1 : loose_compressed
func.func private @encodings(tensor<4x4xf32, #COO>, tensor<4x4xf32, #BSR>,
    tensor<4x4xf32, #sparse_tensor.encoding<{lvlTypes = ["dense", "compressed-hi"], dimSlices = [(0, 4, 1), (?, ?, ?)]}>>)

// CHECK-LABEL: @interleaved
func.func @interleaved(%s: tensor<4x4xf32, #COO>) {
  // CHECK: sparse_tensor.coordinates {{.*}} strided<[?], offset: ?>>
  // CHECK: bufferization.to_buffer {{.*}} to memref<?xindex>
  %0 = sparse_tensor.coordinates %s {level = 1 : index} : tensor<4x4xf32, #COO> to memref<?xindex>
  return
}

// CHECK-LABEL: @sparse
func.func @sparse(%t: tensor<4xf32>, %p: tensor<2xindex>, %c: tensor<4xindex>, %n: index,
                  %keys: memref<?xindex>, %values: memref<?xf32>) -> tensor<4xf32> {
  // CHECK: sparse_tensor.assemble
  %s = sparse_tensor.pack %t, %p, %c : tensor<4xf32>, tensor<2xindex>, tensor<4xindex> to tensor<8xf32, #SV>
  // CHECK: sparse_tensor.coordinates {{.*}} {level = 0 : index}
  %0 = sparse_tensor.indices %s {dimension = 0 : index} : tensor<8xf32, #SV> to memref<?xindex>
  // CHECK: %[[PARTS:.*]]:6 = sparse_tensor.disassemble
  %parts:6 = sparse_tensor.unpack %s : tensor<8xf32, #SV> outs(%t, %p, %c : tensor<4xf32>, tensor<2xindex>, tensor<4xindex>)
      -> tensor<4xf32>, (tensor<2xindex>, tensor<4xindex>), index, (index, index)
  // CHECK: sparse_tensor.sort insertion_sort_stable {{.*}} jointly {{.*}}(d0, d1) -> (d0, d1)
  sparse_tensor.sort stable %n, %keys, %0 jointly %values : memref<?xindex>, memref<?xindex> jointly memref<?xf32>
  // CHECK: sparse_tensor.sort heap_sort {{.*}} {ny = 1 : index, perm_map = affine_map<(d0) -> (d0)>}
  sparse_tensor.sort_coo heap_sort %n, %keys {ny = 1 : index} : memref<?xindex>
  // CHECK: return %[[PARTS]]#2
  return %parts#0 : tensor<4xf32>
}
