// The pool serves several of the user's threads at once, and a child after fork.
// RUN: mlirc -shared %s -o %t.so
// RUN: %cc %S/Inputs/pool_user.c %t.so -Wl,-rpath,$(dirname %t) -pthread -o %t.exe
// RUN: env MLIRC_NUM_THREADS=3 %t.exe

// It has no data races.
// RUN: clang -fsanitize=thread -O1 -g -D_GNU_SOURCE -I %root -o %t.tsan %S/Inputs/pool_user.c \
// RUN:   %S/Inputs/sum_in_tasks.c %root/runtime/threads.c %root/runtime/process.c
// RUN: env MLIRC_NUM_THREADS=3 TSAN_OPTIONS=die_after_fork=0:halt_on_error=1 %t.tsan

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
