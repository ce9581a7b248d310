// RUN: %run-every-way
// RUN: %round-trip

// CHECK: ( 1, -1.00098, 1, 65504 )
// CHECK-NEXT: ( 1.00098, -1, 1.00098, inf )
// CHECK-NEXT: ( 1, -1, 1, 65504 )
// CHECK-NEXT: ( 1.00098, -1.00098, 1, inf )
func.func @rounding(%x: vector<4xf32>) attributes {no_inline} {
  %down = arith.truncf %x downward : vector<4xf32> to vector<4xf16>
  vector.print %down : vector<4xf16>
  %up = arith.truncf %x upward : vector<4xf32> to vector<4xf16>
  vector.print %up : vector<4xf16>
  %in = arith.truncf %x toward_zero : vector<4xf32> to vector<4xf16>
  vector.print %in : vector<4xf16>
  %away = arith.truncf %x to_nearest_away : vector<4xf32> to vector<4xf16>
  vector.print %away : vector<4xf16>
  return
}

// CHECK-NEXT: ( 3, -0.5 )
// CHECK-NEXT: ( 2.25, 0.0625 )
// CHECK-NEXT: ( 6, -1 )
// CHECK-NEXT: ( 1.5, -0.25 )
func.func @small(%x: vector<2xf8E4M3FN>, %scale: vector<2xf32>) attributes {no_inline} {
  %sum = arith.addf %x, %x : vector<2xf8E4M3FN>
  vector.print %sum : vector<2xf8E4M3FN>
  %square = arith.mulf %x, %x : vector<2xf8E4M3FN>
  vector.print %square : vector<2xf8E4M3FN>
  %wide = arith.scaling_extf %x, %scale : vector<2xf8E4M3FN>, vector<2xf32> to vector<2xf32>
  vector.print %wide : vector<2xf32>
  %back = arith.scaling_truncf %wide, %scale : vector<2xf32>, vector<2xf32> to vector<2xf8E4M3FN>
  vector.print %back : vector<2xf8E4M3FN>
  return
}

// CHECK-NEXT: 1e+600
// CHECK-NEXT: 690.776
// CHECK-NEXT: 1e+100
// CHECK-NEXT: 1e+600
// CHECK-NEXT: 1.41406
func.func @wide(%x: f64, %b: bf16) attributes {no_inline} {
  %q = arith.extf %x : f64 to f128
  %qq = arith.mulf %q, %q : f128
  vector.print %qq : f128
  %log = math.log %q : f128
  vector.print %log : f128
  %root = math.cbrt %q : f128
  vector.print %root : f128
  %l = arith.truncf %qq : f128 to f80
  vector.print %l : f80
  %s = math.sqrt %b : bf16
  vector.print %s : bf16
  return
}

// CHECK-NEXT: ( 1, -8, 0.25, -1 )
// CHECK-NEXT: ( -8, -8, -8, -1 )
// CHECK-NEXT: ( -1.5, -1.5, -1.5, -1 )
func.func @powers(%x: vector<4xf32>, %n: vector<4xi64>) attributes {no_inline} {
  %p = math.fpowi %x, %n : vector<4xf32>, vector<4xi64>
  vector.print %p : vector<4xf32>
  %three = arith.constant dense<3> : vector<4xi8>
  %cube = math.fpowi %x, %three : vector<4xf32>, vector<4xi8>
  vector.print %cube : vector<4xf32>
  %low = arith.constant dense<-1.5> : vector<4xf32>
  %high = arith.constant dense<7.0> : vector<4xf32>
  %clamped = math.clampf %x to [%low, %high] : vector<4xf32>
  vector.print %clamped : vector<4xf32>
  return
}

// CHECK-NEXT: ( 0, nan, nan, 2 )
// CHECK-NEXT: ( -0, nan, nan, -3 )
// CHECK-NEXT: -3
// CHECK-NEXT: -3.01562
func.func @far_apart(%x: vector<4xbf16>, %y: vector<4xbf16>, %h: f16) attributes {no_inline} {
  %xq = arith.extf %x : vector<4xbf16> to vector<4xf128>
  %yq = arith.extf %y : vector<4xbf16> to vector<4xf128>
  %max = arith.maximumf %xq, %yq : vector<4xf128>
  vector.print %max : vector<4xf128>
  %xl = arith.extf %x : vector<4xbf16> to vector<4xf80>
  %yl = arith.extf %y : vector<4xbf16> to vector<4xf80>
  %min = arith.minimumf %xl, %yl : vector<4xf80>
  vector.print %min : vector<4xf80>
  %whole = arith.fptosi %h : f16 to i128
  %back = arith.sitofp %whole : i128 to f16
  vector.print %back : f16
  // Just past a tie, by less than an f64 can tell.
  %three = arith.extf %back : f16 to f80
  %half_step = arith.constant 0.0078125 : f80
  %trace = arith.constant 1.0e-18 : f80
  %tie = arith.subf %three, %half_step : f80
  %past = arith.subf %tie, %trace : f80
  %rounded = arith.truncf %past : f80 to bf16
  vector.print %rounded : bf16
  return
}

func.func @main() {
  %ties = arith.constant dense<[1.00048828125, -1.00048828125, 1.0001, 1.0e6]> : vector<4xf32>
  call @rounding(%ties) : (vector<4xf32>) -> ()
  %small = arith.constant dense<[1.5, -0.25]> : vector<2xf8E4M3FN>
  %scale = arith.constant dense<[4.0, 7.0]> : vector<2xf32>
  call @small(%small, %scale) : (vector<2xf8E4M3FN>, vector<2xf32>) -> ()
  %huge = arith.constant 1.0e300 : f64
  %two = arith.constant 2.0 : bf16
  call @wide(%huge, %two) : (f64, bf16) -> ()
  %bases = arith.constant dense<[-2.0, -2.0, -2.0, -1.0]> : vector<4xf32>
  %exponents = arith.constant dense<[0, 3, -2, 9223372036854775807]> : vector<4xi64>
  call @powers(%bases, %exponents) : (vector<4xf32>, vector<4xi64>) -> ()
  %x = arith.constant dense<[-0.0, 0x7fc0, 1.0, 2.0]> : vector<4xbf16>
  %y = arith.constant dense<[0.0, 1.0, 0x7fc0, -3.0]> : vector<4xbf16>
  %h = arith.constant -3.5 : f16
  call @far_apart(%x, %y, %h) : (vector<4xbf16>, vector<4xbf16>, f16) -> ()
  return
}
