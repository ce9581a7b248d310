// RUN: %run-every-way
// RUN: %round-trip

!c = complex<f32>

func.func @show(%z: !c) attributes {no_inline} {
  %re = complex.re %z : !c
  %im = complex.im %z : !c
  %both = vector.from_elements %re, %im : vector<2xf32>
  vector.print %both : vector<2xf32>
  return
}

func.func @quotient(%a: !c, %b: !c) attributes {no_inline} {
  %q = complex.div %a, %b : !c
  call @show(%q) : (!c) -> ()
  return
}

func.func @functions(%z: !c, %w: !c, %n: i32) attributes {no_inline} {
  // CHECK: 5
  %abs = complex.abs %z : !c
  vector.print %abs : f32
  // CHECK-NEXT: 0.927295
  %angle = complex.angle %z : !c
  vector.print %angle : f32
  // CHECK-NEXT: ( 2, 1 )
  %sqrt = complex.sqrt %z : !c
  call @show(%sqrt) : (!c) -> ()
  // CHECK-NEXT: ( 0.4, -0.2 )
  %rsqrt = complex.rsqrt %z : !c
  call @show(%rsqrt) : (!c) -> ()
  // CHECK-NEXT: ( 0.6, 0.8 )
  %sign = complex.sign %z : !c
  call @show(%sign) : (!c) -> ()
  // CHECK-NEXT: ( -13.1288, -15.2008 )
  %exp = complex.exp %z : !c
  call @show(%exp) : (!c) -> ()
  // CHECK-NEXT: ( 1.60944, 0.927295 )
  %log = complex.log %z : !c
  call @show(%log) : (!c) -> ()
  // CHECK-NEXT: ( 1.00071, 0.00490826 )
  %tanh = complex.tanh %z : !c
  call @show(%tanh) : (!c) -> ()
  // CHECK-NEXT: ( -0.0112, -0.0384 )
  %powi = complex.powi %z, %n : !c, i32
  call @show(%powi) : (!c) -> ()
  // CHECK-NEXT: ( 1e-20, 2e-20 )
  %expm1 = complex.expm1 %w : !c
  call @show(%expm1) : (!c) -> ()
  // CHECK-NEXT: ( 1e-20, 2e-20 )
  %log1p = complex.log1p %w : !c
  call @show(%log1p) : (!c) -> ()
  // CHECK-NEXT: ( 1, 0 )
  %zero = complex.sub %z, %z : !c
  %pow = complex.pow %zero, %zero : !c
  call @show(%pow) : (!c) -> ()
  // CHECK-NEXT: 4647714816524288000
  // CHECK-NEXT: 1
  %bits = complex.bitcast %z : !c to i64
  vector.print %bits : i64
  %back = complex.bitcast %bits : i64 to !c
  %same = complex.eq %back, %z : !c
  vector.print %same : i1
  return
}

func.func @other_widths(%h: complex<f16>, %l: complex<f80>, %q: complex<f128>) attributes {no_inline} {
  %h1 = complex.sqrt %h : complex<f16>
  %h2 = complex.re %h1 : complex<f16>
  vector.print %h2 : f16
  %l1 = complex.sqrt %l : complex<f80>
  %l2 = complex.re %l1 : complex<f80>
  vector.print %l2 : f80
  %q1 = complex.sqrt %q : complex<f128>
  %q2 = complex.im %q1 : complex<f128>
  vector.print %q2 : f128
  return
}

func.func @main() {
  %z = complex.constant [3.0 : f32, 4.0 : f32] : !c
  %tiny = complex.constant [1.0e-20 : f32, 2.0e-20 : f32] : !c
  %n = arith.constant -2 : i32
  call @functions(%z, %tiny, %n) : (!c, !c, i32) -> ()

  %huge = complex.constant [3.0e30 : f32, 4.0e30 : f32] : !c
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %infinite = complex.constant [0x7f800000 : f32, 0x7f800000 : f32] : !c
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !c
  // CHECK-NEXT: ( 1.2e-31, -1.6e-31 )
  call @quotient(%one, %huge) : (!c, !c) -> ()
  // CHECK-NEXT: ( inf, inf )
  call @quotient(%z, %zero) : (!c, !c) -> ()
  // CHECK-NEXT: ( 0, 0 )
  call @quotient(%z, %infinite) : (!c, !c) -> ()
  // CHECK-NEXT: ( inf, inf )
  call @quotient(%infinite, %one) : (!c, !c) -> ()

  %h = complex.constant [3.0 : f16, 4.0 : f16] : complex<f16>
  %l = complex.constant [3.0 : f80, 4.0 : f80] : complex<f80>
  %q = complex.constant [3.0 : f128, 4.0 : f128] : complex<f128>
  // CHECK-NEXT: 2
  // CHECK-NEXT: 2
  // CHECK-NEXT: 1
  call @other_widths(%h, %l, %q) : (complex<f16>, complex<f80>, complex<f128>) -> ()
  return
}
