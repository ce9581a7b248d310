// RUN: %run-every-way
// RUN: %valgrind %t.exe
// RUN: %round-trip

// Prints the first eight elements in row-major order, and -1 for those that it lacks.
func.func private @show(%t: tensor<*xf32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rank = tensor.rank %t : tensor<*xf32>
  %count = scf.for %i = %c0 to %rank step %c1 iter_args(%product = %c1) -> index {
    %size = tensor.dim %t, %i : tensor<*xf32>
    %next = arith.muli %product, %size : index
    scf.yield %next : index
  }
  %shape = tensor.from_elements %count : tensor<1xindex>
  %flat = tensor.reshape %t(%shape) : (tensor<*xf32>, tensor<1xindex>) -> tensor<?xf32>
  %none = arith.constant -1.0 : f32
  %v = vector.transfer_read %flat[%c0], %none : tensor<?xf32>, vector<8xf32>
  vector.print %v : vector<8xf32>
  return
}

func.func @main() {
  %m = arith.constant dense<[[1., 2., 3.], [4., 5., 6.]]> : tensor<2x3xf32>
  %zero = arith.constant 0.0 : f32

  %z3x2 = tensor.splat %zero : tensor<3x2xf32>
  %turned = linalg.transpose ins(%m : tensor<2x3xf32>) outs(%z3x2 : tensor<3x2xf32>) permutation = [1, 0]
  %turned_any = tensor.cast %turned : tensor<3x2xf32> to tensor<*xf32>
  // CHECK: ( 1, 4, 2, 5, 3, 6, -1, -1 )
  call @show(%turned_any) : (tensor<*xf32>) -> ()

  %z3 = tensor.splat %zero : tensor<3xf32>
  %sums = linalg.reduce { arith.addf } ins(%m : tensor<2x3xf32>) outs(%z3 : tensor<3xf32>) dimensions = [0]
  %wide = linalg.broadcast ins(%sums : tensor<3xf32>) outs(%z3x2 : tensor<3x2xf32>) dimensions = [1]
  %rest = linalg.map { arith.subf } ins(%wide, %turned : tensor<3x2xf32>, tensor<3x2xf32>) outs(%z3x2 : tensor<3x2xf32>)
  %rest_any = tensor.cast %rest : tensor<3x2xf32> to tensor<*xf32>
  // CHECK: ( 4, 1, 5, 2, 6, 3, -1, -1 )
  call @show(%rest_any) : (tensor<*xf32>) -> ()

  %ratios = linalg.elementwise kind = #linalg.elementwise_kind<div>
      indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>]
      ins(%sums, %m : tensor<3xf32>, tensor<2x3xf32>) outs(%m : tensor<2x3xf32>) -> tensor<2x3xf32>
  %ratios_any = tensor.cast %ratios : tensor<2x3xf32> to tensor<*xf32>
  // CHECK: ( 5, 3.5, 3, 1.25, 1.4, 1.5, -1, -1 )
  call @show(%ratios_any) : (tensor<*xf32>) -> ()

  %signal = arith.constant dense<[[[1], [2], [-3], [4], [5], [6]]]> : tensor<1x6x1xi8>
  %taps = arith.constant dense<[[[1]], [[10]]]> : tensor<2x1x1xi8>
  %z1x2x1 = tensor.splat %zero : tensor<1x2x1xf32>
  %filtered = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%signal, %taps : tensor<1x6x1xi8>, tensor<2x1x1xi8>) outs(%z1x2x1 : tensor<1x2x1xf32>) -> tensor<1x2x1xf32>
  %filtered_any = tensor.cast %filtered : tensor<1x2x1xf32> to tensor<*xf32>
  // CHECK: ( 41, 57, -1, -1, -1, -1, -1, -1 )
  call @show(%filtered_any) : (tensor<*xf32>) -> ()

  %window = tensor.empty() : tensor<3xf32>
  %peaks = linalg.pooling_nwc_max_unsigned {strides = dense<3> : tensor<1xi64>}
      ins(%signal, %window : tensor<1x6x1xi8>, tensor<3xf32>) outs(%z1x2x1 : tensor<1x2x1xf32>) -> tensor<1x2x1xf32>
  %peaks_any = tensor.cast %peaks : tensor<1x2x1xf32> to tensor<*xf32>
  // CHECK: ( 253, 6, -1, -1, -1, -1, -1, -1 )
  call @show(%peaks_any) : (tensor<*xf32>) -> ()

  %z2x2 = tensor.splat %zero : tensor<2x2xf32>
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %centred = linalg.quantized_matmul ins(%m, %turned, %one, %two : tensor<2x3xf32>, tensor<3x2xf32>, i32, i32)
      outs(%z2x2 : tensor<2x2xf32>) -> tensor<2x2xf32>
  %centred_any = tensor.cast %centred : tensor<2x2xf32> to tensor<*xf32>
  // CHECK: ( 2, 11, 2, 38, -1, -1, -1, -1 )
  call @show(%centred_any) : (tensor<*xf32>) -> ()

  %large = arith.constant dense<[[1000., 0.], [1000., -1000.]]> : tensor<2x2xf32>
  %shares = linalg.softmax dimension(0) ins(%large : tensor<2x2xf32>) outs(%z2x2 : tensor<2x2xf32>) -> tensor<2x2xf32>
  %shares_any = tensor.cast %shares : tensor<2x2xf32> to tensor<*xf32>
  // CHECK: ( 0.5, 1, 0.5, 0, -1, -1, -1, -1 )
  call @show(%shares_any) : (tensor<*xf32>) -> ()

  %z2x2x2 = tensor.splat %zero : tensor<2x2x2xf32>
  %packed = linalg.pack %m padding_value(%zero : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %z2x2x2 : tensor<2x3xf32> -> tensor<2x2x2xf32>
  %packed_any = tensor.cast %packed : tensor<2x2x2xf32> to tensor<*xf32>
  // CHECK: ( 1, 2, 4, 5, 3, 0, 6, 0 )
  call @show(%packed_any) : (tensor<*xf32>) -> ()

  %plain = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %ratios : tensor<2x2x2xf32> -> tensor<2x3xf32>
  %plain_any = tensor.cast %plain : tensor<2x3xf32> to tensor<*xf32>
  // CHECK: ( 1, 2, 3, 4, 5, 6, -1, -1 )
  call @show(%plain_any) : (tensor<*xf32>) -> ()

  // A convolution of width 3, by way of Winograd's F_2_3.
  %image_F_2_3 = arith.constant dense<[[[[0.0], [1.0], [4.0], [9.0]]]]> : tensor<1x1x4x1xf32>
  %filter_F_2_3 = arith.constant dense<[[[[60.0], [120.0], [180.0]]]]> : tensor<1x1x3x1xf32>
  %fe_F_2_3 = tensor.empty() : tensor<1x4x1x1xf32>
  %f_F_2_3 = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter_F_2_3 : tensor<1x1x3x1xf32>) outs(%fe_F_2_3 : tensor<1x4x1x1xf32>) -> tensor<1x4x1x1xf32>
  %ie_F_2_3 = tensor.empty() : tensor<1x4x1x1x1x1xf32>
  %i_F_2_3 = linalg.winograd_input_transform fmr(F_2_3) ins(%image_F_2_3 : tensor<1x1x4x1xf32>) outs(%ie_F_2_3 : tensor<1x4x1x1x1x1xf32>) -> tensor<1x4x1x1x1x1xf32>
  %w_F_2_3 = tensor.expand_shape %f_F_2_3 [[0], [1], [2], [3, 4, 5]] output_shape [1, 4, 1, 1, 1, 1] : tensor<1x4x1x1xf32> into tensor<1x4x1x1x1x1xf32>
  %p_F_2_3 = arith.mulf %i_F_2_3, %w_F_2_3 : tensor<1x4x1x1x1x1xf32>
  %oe_F_2_3 = tensor.splat %zero : tensor<1x1x2x1xf32>
  %o_F_2_3 = linalg.winograd_output_transform fmr(F_2_3) ins(%p_F_2_3 : tensor<1x4x1x1x1x1xf32>) outs(%oe_F_2_3 : tensor<1x1x2x1xf32>) -> tensor<1x1x2x1xf32>
  %o_F_2_3_any = tensor.cast %o_F_2_3 : tensor<1x1x2x1xf32> to tensor<*xf32>
  // CHECK: ( 840, 2160, -1, -1, -1, -1, -1, -1 )
  call @show(%o_F_2_3_any) : (tensor<*xf32>) -> ()

  // A convolution of width 3, by way of Winograd's F_4_3.
  %image_F_4_3 = arith.constant dense<[[[[0.0], [1.0], [4.0], [9.0], [16.0], [25.0]]]]> : tensor<1x1x6x1xf32>
  %filter_F_4_3 = arith.constant dense<[[[[60.0], [120.0], [180.0]]]]> : tensor<1x1x3x1xf32>
  %fe_F_4_3 = tensor.empty() : tensor<1x6x1x1xf32>
  %f_F_4_3 = linalg.winograd_filter_transform fmr(F_4_3) ins(%filter_F_4_3 : tensor<1x1x3x1xf32>) outs(%fe_F_4_3 : tensor<1x6x1x1xf32>) -> tensor<1x6x1x1xf32>
  %ie_F_4_3 = tensor.empty() : tensor<1x6x1x1x1x1xf32>
  %i_F_4_3 = linalg.winograd_input_transform fmr(F_4_3) ins(%image_F_4_3 : tensor<1x1x6x1xf32>) outs(%ie_F_4_3 : tensor<1x6x1x1x1x1xf32>) -> tensor<1x6x1x1x1x1xf32>
  %w_F_4_3 = tensor.expand_shape %f_F_4_3 [[0], [1], [2], [3, 4, 5]] output_shape [1, 6, 1, 1, 1, 1] : tensor<1x6x1x1xf32> into tensor<1x6x1x1x1x1xf32>
  %p_F_4_3 = arith.mulf %i_F_4_3, %w_F_4_3 : tensor<1x6x1x1x1x1xf32>
  %oe_F_4_3 = tensor.splat %zero : tensor<1x1x4x1xf32>
  %o_F_4_3 = linalg.winograd_output_transform fmr(F_4_3) ins(%p_F_4_3 : tensor<1x6x1x1x1x1xf32>) outs(%oe_F_4_3 : tensor<1x1x4x1xf32>) -> tensor<1x1x4x1xf32>
  %o_F_4_3_any = tensor.cast %o_F_4_3 : tensor<1x1x4x1xf32> to tensor<*xf32>
  // CHECK: ( 840, 2160, 4200, 6960, -1, -1, -1, -1 )
  call @show(%o_F_4_3_any) : (tensor<*xf32>) -> ()

  // A convolution of width 5, by way of Winograd's F_2_5.
  %image_F_2_5 = arith.constant dense<[[[[0.0], [1.0], [4.0], [9.0], [16.0], [25.0]]]]> : tensor<1x1x6x1xf32>
  %filter_F_2_5 = arith.constant dense<[[[[60.0], [120.0], [180.0], [240.0], [300.0]]]]> : tensor<1x1x5x1xf32>
  %fe_F_2_5 = tensor.empty() : tensor<1x6x1x1xf32>
  %f_F_2_5 = linalg.winograd_filter_transform fmr(F_2_5) ins(%filter_F_2_5 : tensor<1x1x5x1xf32>) outs(%fe_F_2_5 : tensor<1x6x1x1xf32>) -> tensor<1x6x1x1xf32>
  %ie_F_2_5 = tensor.empty() : tensor<1x6x1x1x1x1xf32>
  %i_F_2_5 = linalg.winograd_input_transform fmr(F_2_5) ins(%image_F_2_5 : tensor<1x1x6x1xf32>) outs(%ie_F_2_5 : tensor<1x6x1x1x1x1xf32>) -> tensor<1x6x1x1x1x1xf32>
  %w_F_2_5 = tensor.expand_shape %f_F_2_5 [[0], [1], [2], [3, 4, 5]] output_shape [1, 6, 1, 1, 1, 1] : tensor<1x6x1x1xf32> into tensor<1x6x1x1x1x1xf32>
  %p_F_2_5 = arith.mulf %i_F_2_5, %w_F_2_5 : tensor<1x6x1x1x1x1xf32>
  %oe_F_2_5 = tensor.splat %zero : tensor<1x1x2x1xf32>
  %o_F_2_5 = linalg.winograd_output_transform fmr(F_2_5) ins(%p_F_2_5 : tensor<1x6x1x1x1x1xf32>) outs(%oe_F_2_5 : tensor<1x1x2x1xf32>) -> tensor<1x1x2x1xf32>
  %o_F_2_5_any = tensor.cast %o_F_2_5 : tensor<1x1x2x1xf32> to tensor<*xf32>
  // CHECK: ( 7800, 13500, -1, -1, -1, -1, -1, -1 )
  call @show(%o_F_2_5_any) : (tensor<*xf32>) -> ()
  return
}
