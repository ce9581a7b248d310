// gdb stops at a line, shows the calls and steps on, in an executable and in the JIT.
// DEFINE: %{gdb} = gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break gdb.mlir:14' -ex run -ex bt -ex next
// RUN: mlirc -g %s -o %t && %{gdb} %t | FileCheck %s
// RUN: llvm-strip --strip-debug $(which mlirc) -o %t.mlirc
// RUN: %{gdb} --args %t.mlirc run -g %s | FileCheck %s
// RUN: rm %t.mlirc
// CHECK: #0 show () at {{.*}}gdb.mlir:14
// CHECK: #1 {{.*}}main () at {{.*}}gdb.mlir:21
// CHECK: 15 vector.print str "second\n"
// RUN: mlirc -g -c %s -o %t.o && llvm-dwarfdump --verify %t.o

func.func private @show() attributes {no_inline} {
  vector.print str "start\n"
  vector.print str "first\n"
  vector.print str "second\n"
  return
}

func.func @main() {
  vector.print str "main\n"
  call @show() : () -> ()
  return
}
