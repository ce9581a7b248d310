// Dynamic sizes that disagree stop the program at the op.
// RUN: not mlirc run %s -e add --input 2xf32=1 --input 3xf32=1 2>&1 | FileCheck %s --check-prefix=ADD
// RUN: not mlirc run %s -e scatter --input 1x6xf32=1 --input 2x2xf32=2 --input 0 2>&1 | FileCheck %s --check-prefix=SCATTER
// RUN: not mlirc run %s -e scatter --input 1x2xf32=1 --input 3x2xf32=2 --input 0,1 2>&1 | FileCheck %s --check-prefix=SCATTER
// RUN: not mlirc run %s -e unpack --input 1x1x4xf32=1 --input 1x5xf32=2 2>&1 | FileCheck %s --check-prefix=UNPACK
// RUN: not mlirc run %s -e unpack --input 2x1x4xf32=1 --input 1x4xf32=2 2>&1 | FileCheck %s --check-prefix=UNPACK
// RUN: mlirc run %s -e unpack --input 1x1x4xf32=1,2,3,4 --input 1x3xf32=0 | grep -F '[[1, 2, 3]]'

func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  // ADD: sizes.mlir:[[@LINE+1]]:{{.*}} error: the sizes of this op's operands do not agree
  %r = arith.addf %a, %b : tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @scatter(%rows: tensor<?x?xf32>, %whole: tensor<?x?xf32>, %at: tensor<?x1xindex>) -> tensor<?x?xf32> {
  // SCATTER: sizes.mlir:[[@LINE+1]]:{{.*}} error: the sizes of this op's operands do not agree
  %r = tensor.scatter %rows into %whole[%at] scatter_dims([0]) unique
      : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x1xindex>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @unpack(%packed: tensor<?x?x4xf32>, %plain: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // UNPACK: sizes.mlir:[[@LINE+1]]:{{.*}} error: the sizes of this op's operands do not agree
  %r = linalg.unpack %packed inner_dims_pos = [1] inner_tiles = [4] into %plain
      : tensor<?x?x4xf32> -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
