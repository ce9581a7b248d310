// gdb stops at a line, shows the calls and steps on, in an executable and in the JIT.
// DEFINE: %{gdb} = gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break gdb.mlir:12' -ex run -ex bt -ex next
// RUN: mlirc -g %s -o %t && %{gdb} %t | FileCheck %s
// RUN: %{gdb} --args mlirc run -g %s | FileCheck %s
// CHECK: #0 show () at {{.*}}gdb.mlir:12
// CHECK: #1 {{.*}}main () at {{.*}}gdb.mlir:19
// CHECK: 13 vector.print str "second\n"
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
