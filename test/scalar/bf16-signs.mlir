// Ways to need only the sign of a bf16, which LLVM 22 gets wrong for one from another block.
// RUN: %run-every-way

memref.global "private" @signs : memref<2xbf16> = dense<[-3.0, 3.0]>
memref.global "private" @count : memref<index> = dense<2>

func.func private @show(%sign: bf16, %count: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : bf16
  %two = arith.constant 2.0 : bf16
  %any = arith.cmpi ne, %count, %c0 : index
  scf.if %any {
    %first = math.copysign %one, %sign : bf16
    %first_bits = arith.bitcast %first : bf16 to i16
    vector.print %first_bits : i16
    %second = llvm.intr.copysign(%two, %sign) : (bf16, bf16) -> bf16
    %second_bits = arith.bitcast %second : bf16 to i16
    vector.print %second_bits : i16
  }
  return
}

func.func private @compare(%x: bf16, %count: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %any = arith.cmpi ne, %count, %c0 : index
  scf.if %any {
    %zero = arith.constant 0 : i16
    %bits = arith.bitcast %x : bf16 to i16
    %negative = arith.cmpi slt, %bits, %zero : i16
    vector.print %negative : i1
  }
  return
}

func.func private @through_a_vector(%x: bf16, %count: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %any = arith.cmpi ne, %count, %c0 : index
  scf.if %any {
    %fifteen = arith.constant 15 : i16
    %lanes = vector.broadcast %x : bf16 to vector<8xbf16>
    %all_bits = vector.bitcast %lanes : vector<8xbf16> to vector<8xi16>
    %bits = vector.extract %all_bits[0] : i16 from vector<8xi16>
    %sign = arith.shrui %bits, %fifteen : i16
    vector.print %sign : i16
  }
  return
}

func.func private @through_memory(%x: bf16, %count: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %any = arith.cmpi ne, %count, %c0 : index
  scf.if %any {
    %one = arith.constant 1 : i64
    %fifteen = arith.constant 15 : i16
    %slot = llvm.alloca %one x i16 : (i64) -> !llvm.ptr
    llvm.store %x, %slot : bf16, !llvm.ptr
    %bits = llvm.load %slot : !llvm.ptr -> i16
    %sign = arith.shrui %bits, %fifteen : i16
    vector.print %sign : i16
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %signs = memref.get_global @signs : memref<2xbf16>
  %global = memref.get_global @count : memref<index>
  %count = memref.load %global[] : memref<index>
  memref.store %c0, %global[] : memref<index>
  // CHECK: -16512
  // CHECK-NEXT: -16384
  // CHECK-COUNT-3: {{^}}1{{$}}
  // CHECK-NEXT: {{^}}16256
  // CHECK-NEXT: {{^}}16384
  // CHECK-COUNT-3: {{^}}0{{$}}
  scf.for %i = %c0 to %count step %c1 {
    %sign = memref.load %signs[%i] : memref<2xbf16>
    %left = arith.subi %c2, %i : index
    func.call @show(%sign, %left) : (bf16, index) -> ()
    func.call @compare(%sign, %left) : (bf16, index) -> ()
    func.call @through_a_vector(%sign, %left) : (bf16, index) -> ()
    func.call @through_memory(%sign, %left) : (bf16, index) -> ()
  }
  return
}
