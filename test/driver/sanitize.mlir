// One program has every fault; the first argument picks one, and the second is the number in it.
// RUN: mlirc --sanitize %s -o %t
// DEFINE: %{fails} = sh -c 'not %t --input $0 --input $1 2>&1 | FileCheck %s --check-prefix=CASE$0'
// RUN: for case in 0 1 2 3 4 5 6 7 8 9 12 13; do %t --input $case --input 3 > /dev/null || exit 1; done
// RUN: for case in 0 1 2 3 4 5 6 7 8 9 10 11 12 13; do %{fails} $case 4 || exit 1; done
// RUN: not mlirc run --sanitize %s --input 0 --input -1 2>&1 | grep 'index -1 is out of bounds'

func.func @main(%case: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : vector<8xf32>
  %tensor = arith.constant dense<1.0> : tensor<2x4xf32>
  %buffer = memref.alloc() : memref<2x4xf32>
  %after = arith.addi %n, %c1 : index
  linalg.fill ins(%zero : f32) outs(%buffer : memref<2x4xf32>)
  scf.index_switch %case
  case 0 {
    // CASE0: sanitize.mlir:[[@LINE+1]]:10: error: 'memref.load' index 4 is out of bounds [0, 4) in dimension 1
    %x = memref.load %buffer[%c0, %n] : memref<2x4xf32>
    scf.yield
  }
  case 1 {
    // CASE1: 'tensor.extract' index 4 is out of bounds [0, 4) in dimension 1
    %x = tensor.extract %tensor[%c1, %n] : tensor<2x4xf32>
    scf.yield
  }
  case 2 {
    // CASE2: 'affine.store' index 2 is out of bounds [0, 2) in dimension 0
    affine.store %zero, %buffer[symbol(%n) - 2, 0] : memref<2x4xf32>
    scf.yield
  }
  case 3 {
    // CASE3: 'memref.subview' slice with offset 1, size 4 and stride 1 is out of bounds [0, 4)
    %x = memref.subview %buffer[0, 1] [1, %n] [1, 1] : memref<2x4xf32> to memref<?xf32, strided<[1], offset: 1>>
    scf.yield
  }
  case 4 {
    // CASE4: 'tensor.extract_slice' slice with offset 4, size 2 and stride -1 is out of bounds [0, 4)
    %x = tensor.extract_slice %tensor[0, %n] [2, 2] [1, -1] : tensor<2x4xf32> to tensor<2x2xf32>
    scf.yield
  }
  case 5 {
    %any = memref.alloca(%n) : memref<?xf32>
    %unranked = memref.cast %any : memref<?xf32> to memref<*xf32>
    // CASE5: 'memref.cast' expects the size of dimension 0 to be 3, but it is 4
    %x = memref.cast %unranked : memref<*xf32> to memref<3xf32>
    scf.yield
  }
  case 6 {
    %any = tensor.empty(%n) : tensor<?xf32>
    // CASE6: 'tensor.cast' expects the size of dimension 0 to be 3, but it is 4
    %x = tensor.cast %any : tensor<?xf32> to tensor<3xf32>
    scf.yield
  }
  case 7 {
    %mask = vector.create_mask %after : vector<8xi1>
    // CASE7: 'vector.maskedstore' index 4 is out of bounds [0, 4) in dimension 1
    vector.maskedstore %buffer[%c0, %c0], %mask, %zeros : memref<2x4xf32>, vector<8xi1>, vector<8xf32>
    scf.yield
  }
  case 8 {
    %first = arith.subi %n, %c1 : index
    %padded = vector.transfer_read %buffer[%c0, %first], %zero : memref<2x4xf32>, vector<8xf32>
    // CASE8: 'vector.transfer_read' index 4 is out of bounds [0, 4) in dimension 1
    %x = vector.transfer_read %buffer[%c0, %first], %zero {in_bounds = [true]} : memref<2x4xf32>, vector<2xf32>
    scf.yield
  }
  case 9 {
    %mask = arith.constant dense<true> : vector<1xi1>
    %offsets = vector.broadcast %n : index to vector<1xindex>
    %other = arith.constant dense<0.0> : vector<1xf32>
    // CASE9: 'vector.gather' index 8 is out of bounds [0, 8)
    %x = vector.gather %buffer[%c1, %c0] [%offsets], %mask, %other
        : memref<2x4xf32>, vector<1xindex>, vector<1xi1>, vector<1xf32> into vector<1xf32>
    scf.yield
  }
  case 10 {
    %row = memref.subview %buffer[1, 0] [1, 4] [1, 1] : memref<2x4xf32> to memref<4xf32, strided<[1], offset: 4>>
    memref.dealloc %buffer : memref<2x4xf32>
    %same_size = memref.alloc() : memref<2x4xf32>
    // CASE10: :[[@LINE+1]]:10: error: use after free: 'memref.load' {{.*}} freed at {{.*}}:[[@LINE-2]]:5
    %x = memref.load %row[%c0] : memref<4xf32, strided<[1], offset: 4>>
    scf.yield
  }
  case 12 {
    // CASE12: 'memref.reinterpret_cast' range [4, 8] is out of bounds [0, 8)
    %x = memref.reinterpret_cast %buffer to offset: [%n], sizes: [5], strides: [1]
        : memref<2x4xf32> to memref<5xf32, strided<[1], offset: ?>>
    scf.yield
  }
  case 13 {
    %c2 = arith.constant 2 : index
    %shape = tensor.from_elements %after, %c2 : tensor<2xindex>
    // CASE13: 'tensor.reshape' expects the new number of elements to be 8, but it is 10
    %x = tensor.reshape %tensor(%shape) : (tensor<2x4xf32>, tensor<2xindex>) -> tensor<?x?xf32>
    scf.yield
  }
  default {
    memref.dealloc %buffer : memref<2x4xf32>
    scf.yield
  }
  // CASE11: :[[@LINE+1]]:3: error: double free: 'memref.dealloc' {{.*}} freed at {{.*}}:[[@LINE-3]]:5
  memref.dealloc %buffer : memref<2x4xf32>
  return
}
