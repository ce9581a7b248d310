// The functions of upstream's runner libraries. The random numbers are those of the same seed there.
// RUN: %run-every-way

func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemref1dF32(memref<3xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemrefF16(memref<*xf16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefI64(memref<*xi64>)
func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}
func.func private @stdSortF32(index, memref<3xf32>) attributes {llvm.emit_c_interface}
func.func private @shuffle(memref<7xi64>, !llvm.ptr) attributes {llvm.emit_c_interface}
func.func private @rtsrand(index) -> !llvm.ptr
func.func private @rtrand(!llvm.ptr, index) -> index
func.func private @rtdrand(!llvm.ptr)
func.func private @nanoTime() -> i64 attributes {llvm.emit_c_interface}

memref.global @actual : memref<3xf32> = dense<[3.0, 1.0, 2.0]>
memref.global @expected : memref<3xf32> = dense<[1.0000001, 2.5, 3.0]>
memref.global @halves : memref<2x2xf16> = dense<[[0.5, -65504.0], [6.0e-8, 0x7C00]]>

func.func @memrefs() {
  %actual = memref.get_global @actual : memref<3xf32>
  %expected = memref.get_global @expected : memref<3xf32>
  %halves = memref.get_global @halves : memref<2x2xf16>
  %any_actual = memref.cast %actual : memref<3xf32> to memref<*xf32>
  %any_expected = memref.cast %expected : memref<3xf32> to memref<*xf32>
  %any_halves = memref.cast %halves : memref<2x2xf16> to memref<*xf16>
  %c3 = arith.constant 3 : index
  // CHECK: Unranked Memref base@ = 0x{{.*}} rank = 1 offset = 0 sizes = [3] strides = [1]{{$}}
  call @printMemrefShapeF32(%any_actual) : (memref<*xf32>) -> ()
  // CHECK-NEXT: {{^}}Memref base@
  // CHECK-NEXT: [1, 2, 3]
  call @stdSortF32(%c3, %actual) : (index, memref<3xf32>) -> ()
  call @printMemref1dF32(%actual) : (memref<3xf32>) -> ()
  // CHECK-NEXT: {{^1$}}
  %differences = call @verifyMemRefF32(%any_actual, %any_expected) : (memref<*xf32>, memref<*xf32>) -> i64
  vector.print %differences : i64
  // CHECK: [0.5, -65504],
  // CHECK-NEXT: [5.96046e-08, inf]]
  call @printMemrefF16(%any_halves) : (memref<*xf16>) -> ()
  return
}

func.func @draw(%generator: !llvm.ptr, %most: index) {
  %number = call @rtrand(%generator, %most) : (!llvm.ptr, index) -> index
  vector.print %number : index
  return
}

func.func @main() {
  %start = call @nanoTime() : () -> i64
  call @memrefs() : () -> ()

  %seed = arith.constant 7 : index
  %small = arith.constant 10 : index
  %large = arith.constant 100000000000000 : index
  %largest = arith.constant -1 : index
  %generator = call @rtsrand(%seed) : (index) -> !llvm.ptr
  // CHECK-NEXT: {{^0$}}
  // CHECK-NEXT: 22736611623449
  // CHECK-NEXT: 5883999051581199939
  call @draw(%generator, %small) : (!llvm.ptr, index) -> ()
  call @draw(%generator, %large) : (!llvm.ptr, index) -> ()
  call @draw(%generator, %largest) : (!llvm.ptr, index) -> ()
  // CHECK: [0, 1, 5, 2, 4, 6, 3]
  %order = memref.alloca() : memref<7xi64>
  %any_order = memref.cast %order : memref<7xi64> to memref<*xi64>
  call @shuffle(%order, %generator) : (memref<7xi64>, !llvm.ptr) -> ()
  call @printMemrefI64(%any_order) : (memref<*xi64>) -> ()
  call @rtdrand(%generator) : (!llvm.ptr) -> ()

  // CHECK-NEXT: {{^1$}}
  %end = call @nanoTime() : () -> i64
  %has_passed = arith.cmpi sgt, %end, %start : i64
  vector.print %has_passed : i1
  return
}
