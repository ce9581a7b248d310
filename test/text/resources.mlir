// RUN: %run-every-way
// RUN: %round-trip

#callee = loc("model.py":3:1 to :9)

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 64 : i64>} {
  ml_program.global private mutable @state(dense_resource<weights> : tensor<2xi32>) : tensor<2xi32>
  ml_program.global private @bias(dense<"0x0A00000014000000"> : tensor<2xi32>) : tensor<2xi32>
  ml_program.global private mutable @steps : i64

  func.func @show(%t: tensor<2xi32> loc("t")) {
    %c0 = arith.constant 0 : index loc(#later)
    %padding = ub.poison : i32
    %v = vector.transfer_read %t[%c0], %padding : tensor<2xi32>, vector<2xi32>
    vector.print %v : vector<2xi32>
    return
  }

  func.func @main() attributes {a.id = distinct[0]<1 : i8>, a.names = dense<["x", "y"]> : tensor<2x!transform.any_op>} {
    // A store does not change what was loaded before it.
    // CHECK: ( 1, 2 )
    // CHECK-NEXT: ( 11, 22 )
    // CHECK-NEXT: 0
    %before = ml_program.global_load @state : tensor<2xi32>
    %bias = ml_program.global_load_const @bias : tensor<2xi32>
    %sum = arith.addi %before, %bias : tensor<2xi32>
    ml_program.global_store @state = %sum : tensor<2xi32>
    %after = ml_program.global_load @state : tensor<2xi32>
    call @show(%before) : (tensor<2xi32>) -> ()
    call @show(%after) : (tensor<2xi32>) -> ()
    %steps = ml_program.global_load @steps : i64
    vector.print %steps : i64
    return
  }
}

#later = loc(fused<"why">[callsite(#callee at unknown), "name"(#callee)])

{-#
  dialect_resources: { builtin: { weights: "0x040000000100000002000000" } },
  external_resources: { notes: { verified: true } }
#-}
