// A large global that repeats one number takes no room in the executable.
// RUN: %run-every-way
// RUN: test $(stat -c %%s %t.exe) -lt 400000

memref.global constant @halves : memref<3x1000001xf16> = dense<0.5>
memref.global @truths : memref<1000003xi1> = dense<true>
llvm.mlir.global internal @sevens(dense<-7> : tensor<1000x1000xi64>) : !llvm.array<1000 x array<1000 x i64>>

func.func @main() {
  %c2 = arith.constant 2 : index
  %last = arith.constant 1000000 : index
  %halves = memref.get_global @halves : memref<3x1000001xf16>
  %half = memref.load %halves[%c2, %last] : memref<3x1000001xf16>
  // CHECK: 0.5
  vector.print %half : f16

  %truths = memref.get_global @truths : memref<1000003xi1>
  %truth = memref.load %truths[%last] : memref<1000003xi1>
  // CHECK-NEXT: 1
  vector.print %truth : i1

  %sevens = llvm.mlir.addressof @sevens : !llvm.ptr
  %corner = llvm.getelementptr %sevens[999999] : (!llvm.ptr) -> !llvm.ptr, i64
  %seven = llvm.load %corner : !llvm.ptr -> i64
  // CHECK-NEXT: -7
  vector.print %seven : i64
  return
}
