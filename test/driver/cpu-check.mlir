// An executable says what an older CPU lacks, and runs on one that it was built for.
// RUN: test $(uname -m) = x86_64 || exit 0
// RUN: mlirc -mcpu=x86-64-v3 %s -o %t && not qemu-x86_64 -cpu Nehalem %t 2>&1 | FileCheck %s
// CHECK: error: this CPU lacks instructions {{.*}}: lzcnt, movbe, bmi, bmi2, avx, avx2, fma, f16c{{$}}
// RUN: mlirc -mcpu=x86-64-v2 %s -o %t && qemu-x86_64 -cpu Nehalem %t | grep -x running

func.func @main() {
  vector.print str "running\n"
  return
}
