// The pool serves several of the user's threads at once, and a child after fork.
// RUN: mlirc -shared %s -o %t.so
// RUN: %cc %S/Inputs/pool_user.c %t.so -Wl,-rpath,$(dirname %t) -pthread -o %t.exe
// RUN: env MLIRC_NUM_THREADS=3 %t.exe

func.func @sum_below(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  return %total : index
}
