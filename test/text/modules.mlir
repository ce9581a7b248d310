// RUN: %run-every-way
// RUN: mlirc run %s 2>&1 >/dev/null | FileCheck %s --check-prefix=NOTE

// NOTE: note: this transform schedule is skipped
// NOTE-NOT: note:
module @library {
  func.func private @helper() -> i64 {
    %0 = arith.constant 1 : i64
    return %0 : i64
  }
  func.func @first() -> i64 {
    %0 = call @helper() : () -> i64
    return %0 : i64
  }
}

module @program {
  func.func private @first() -> i64
  func.func private @helper() -> i64 {
    %0 = arith.constant 2 : i64
    return %0 : i64
  }
  func.func @main() {
    // CHECK: 1
    // CHECK-NEXT: 2
    %a = call @first() : () -> i64
    %b = call @helper() : () -> i64
    vector.print %a : i64
    vector.print %b : i64

    // A memref and its descriptor are stored alike.
    // CHECK-NEXT: 2
    %size = builtin.unrealized_conversion_cast %b : i64 to index
    %m = memref.alloca(%size) : memref<?xf32>
    %d = builtin.unrealized_conversion_cast %m : memref<?xf32>
        to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
    %found = llvm.extractvalue %d[3, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
    vector.print %found : i64
    %right = arith.cmpi eq, %found, %b : i64
    cf.cond_br %right, ^end, ^never
  ^never:
    ub.unreachable
  ^end:
    return
  }
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @declared(!transform.any_op {transform.readonly}) -> !transform.any_op
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
