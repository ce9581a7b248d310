// RUN: %run-every-way

// A scalar gets the bits of each lane, whatever is in the other lanes.
func.func @compare(%x: f32) attributes {no_inline} {
  %huge = arith.constant 1.0e20 : f32
  %v = vector.from_elements %x, %huge, %x : vector<3xf32>
  %exp = math.exp %x fastmath<afn> : f32
  %sin = math.sin %x fastmath<afn> : f32
  %sum = arith.addf %exp, %sin : f32
  %exps = math.exp %v fastmath<afn> : vector<3xf32>
  %sins = math.sin %v fastmath<afn> : vector<3xf32>
  %sums = arith.addf %exps, %sins : vector<3xf32>
  %expected = vector.broadcast %sum : f32 to vector<3xf32>
  %same = arith.cmpf oeq, %sums, %expected : vector<3xf32>
  vector.print %same : vector<3xi1>
  return
}

// Narrow floats are computed as f32.
func.func @narrow(%x: vector<2x2xbf16>) attributes {no_inline} {
  %tanh = math.tanh %x fastmath<fast> : vector<2x2xbf16>
  vector.print %tanh : vector<2x2xbf16>
  return
}

func.func @main() {
  %a = arith.constant -2.9325433 : f32
  %b = arith.constant 0.7764238 : f32
  call @compare(%a) : (f32) -> ()
  call @compare(%b) : (f32) -> ()
  // CHECK-COUNT-2: ( 1, 0, 1 )
  %x = arith.constant dense<[[-0.0, 1.0], [100.0, -100.0]]> : vector<2x2xbf16>
  call @narrow(%x) : (vector<2x2xbf16>) -> ()
  // CHECK-NEXT: ( ( -0, 0.761719 ), ( 1, -1 ) )
  return
}
