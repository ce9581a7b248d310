// RUN: %run-every-way
// RUN: %round-trip

llvm.mlir.global private constant @format("%d and %.1f\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func internal fastcc @choose(%x: i32) -> i32 {
  %ten = llvm.mlir.constant(10 : i32) : i32
  llvm.switch %x : i32, ^done(%x : i32) [
    -1: ^done(%ten : i32),
    2: ^double
  ]
^double:
  %twice = llvm.add %x, %x overflow<nsw> : i32
  llvm.br ^done(%twice : i32)
^done(%result: i32):
  llvm.return %result : i32
}

llvm.func @second(%first: i32, ...) -> f64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %list = llvm.alloca %one x !llvm.array<4 x ptr> : (i32) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  %value = llvm.va_arg %list : (!llvm.ptr) -> f64
  llvm.intr.vaend %list : !llvm.ptr
  llvm.return %value : f64
}

llvm.func @jump(%far: i1) -> i32 {
  %a = llvm.blockaddress <function = @jump, tag = <id = 0>> : !llvm.ptr
  %b = llvm.blockaddress <function = @jump, tag = <id = 1>> : !llvm.ptr
  %target = llvm.select %far, %b, %a : i1, !llvm.ptr
  %three = llvm.mlir.constant(3 : i32) : i32
  llvm.indirectbr %target : !llvm.ptr, [^near, ^far(%three : i32)]
^near:
  llvm.blocktag <id = 0>
  llvm.unreachable
^far(%x: i32):
  llvm.blocktag <id = 1>
  llvm.return %x : i32
}

llvm.func @main() {
  %minus = llvm.mlir.constant(-1 : i32) : i32
  %half = llvm.mlir.constant(0.5) : f64
  %chosen = llvm.call fastcc @choose(%minus) : (i32) -> i32
  %second = llvm.mlir.addressof @second : !llvm.ptr
  %passed = llvm.call %second(%minus, %half) vararg(!llvm.func<f64 (i32, ...)>) : !llvm.ptr, (i32, f64) -> f64
  %format = llvm.mlir.addressof @format : !llvm.ptr
  // CHECK: 10 and 0.5
  llvm.call @printf(%format, %chosen, %passed) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64) -> i32
  // CHECK-NEXT: 3
  %true = llvm.mlir.constant(true) : i1
  %three = llvm.call @jump(%true) : (i1) -> i32
  vector.print %three : i32
  // CHECK-NEXT: 3
  %copy = llvm.inline_asm has_side_effects "", "=r,0" %three : (i32) -> i32
  vector.print %copy : i32
  llvm.return
}
