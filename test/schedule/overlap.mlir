// Ops on memrefs that share storage keep their order, however large they are.
// RUN: %run-every-way

func.func @last(%m: memref<?xi32>, %n: index) {
  %one = arith.constant 1 : index
  %i = arith.subi %n, %one : index
  %v = memref.load %m[%i] : memref<?xi32>
  vector.print %v : i32
  return
}

memref.global @size : memref<index> = dense<100000>

func.func @main() {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %global = memref.get_global @size : memref<index>
  %n = memref.load %global[] : memref<index>
  %m = memref.alloc(%n) : memref<?xi32>
  linalg.fill ins(%one : i32) outs(%m : memref<?xi32>)

  // Each element is the sum of itself and the one just written.
  %rest = arith.subi %n, %c1 : index
  %low = memref.subview %m[0] [%rest] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
  %high = memref.subview %m[1] [%rest] [1] : memref<?xi32> to memref<?xi32, strided<[1], offset: 1>>
  linalg.add ins(%low, %high : memref<?xi32, strided<[1]>>, memref<?xi32, strided<[1], offset: 1>>)
      outs(%high : memref<?xi32, strided<[1], offset: 1>>)
  // CHECK: 100000
  func.call @last(%m, %n) : (memref<?xi32>, index) -> ()

  // The op after the product overwrites one of its factors, so it must wait for all of it.
  %side = arith.constant 200 : index
  %a = memref.alloc() : memref<200x200xi32>
  %c = memref.alloc() : memref<200x200xi32>
  linalg.fill ins(%one : i32) outs(%a : memref<200x200xi32>)
  linalg.fill ins(%one : i32) outs(%c : memref<200x200xi32>)
  linalg.matmul ins(%a, %a : memref<200x200xi32>, memref<200x200xi32>) outs(%c : memref<200x200xi32>)
  linalg.add ins(%c, %c : memref<200x200xi32>, memref<200x200xi32>) outs(%a : memref<200x200xi32>)
  %i = arith.subi %side, %c1 : index
  %v = memref.load %a[%i, %i] : memref<200x200xi32>
  // CHECK-NEXT: 402
  vector.print %v : i32
  memref.dealloc %a : memref<200x200xi32>
  memref.dealloc %c : memref<200x200xi32>
  memref.dealloc %m : memref<?xi32>
  return
}
