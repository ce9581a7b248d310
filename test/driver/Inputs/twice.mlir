func.func private @helper(%x: i32) -> i32 attributes {no_inline} {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}

func.func @twice(%x: i32) -> i32 {
  %result = call @helper(%x) : (i32) -> i32
  return %result : i32
}
