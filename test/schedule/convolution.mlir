// Convolutions share the register tile, whatever their layout, stride and dilation. Windows without
// a sum over channels go to the vectorizer.
// RUN: python3 %S/Inputs/compare.py %s %t 2> %t.remarks
// RUN: FileCheck %s < %t.remarks

func.func @channels_last(%a: tensor<2x21x23x11xf32>, %b: tensor<3x2x11x37xf32>)
    -> tensor<2x9x11x37xf32> {
  %c = arith.constant dense<0.5> : tensor<2x9x11x37xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}rows in place
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%a, %b : tensor<2x21x23x11xf32>, tensor<3x2x11x37xf32>)
      outs(%c : tensor<2x9x11x37xf32>) -> tensor<2x9x11x37xf32>
  return %r : tensor<2x9x11x37xf32>
}

func.func @channels_first(%a: tensor<2x131x15x15xf32>, %b: tensor<35x131x3x3xf32>, %c: tensor<2x35x7x7xf32>)
    -> tensor<2x35x7x7xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}result transposed
  %r = linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<2x131x15x15xf32>, tensor<35x131x3x3xf32>)
      outs(%c : tensor<2x35x7x7xf32>) -> tensor<2x35x7x7xf32>
  return %r : tensor<2x35x7x7xf32>
}

func.func @constant_filter(%a: tensor<1x9x15x13xf32>) -> tensor<1x19x13x11xf32> {
  %b = arith.constant WEIGHTS : tensor<19x9x3x3xf32>
  %c = tensor.empty() : tensor<1x19x13x11xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}packed at compile time
  %r = linalg.conv_2d_nchw_fchw
      ins(%a, %b : tensor<1x9x15x13xf32>, tensor<19x9x3x3xf32>)
      outs(%c : tensor<1x19x13x11xf32>) -> tensor<1x19x13x11xf32>
  return %r : tensor<1x19x13x11xf32>
}

func.func @bytes(%a: tensor<1x9x11x5xi8>, %b: tensor<17x3x3x5xi8>) -> tensor<1x7x9x17xi32> {
  %c = tensor.empty() : tensor<1x7x9x17xi32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}register tiles
  %r = linalg.conv_2d_nhwc_fhwc
      ins(%a, %b : tensor<1x9x11x5xi8>, tensor<17x3x3x5xi8>)
      outs(%c : tensor<1x7x9x17xi32>) -> tensor<1x7x9x17xi32>
  return %r : tensor<1x7x9x17xi32>
}

func.func @depthwise(%a: tensor<1x13x17x43xf32>, %b: tensor<3x3x43xf32>)
    -> tensor<1x11x15x43xf32> {
  %c = tensor.empty() : tensor<1x11x15x43xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}rows at once
  %r = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<1x13x17x43xf32>, tensor<3x3x43xf32>)
      outs(%c : tensor<1x11x15x43xf32>) -> tensor<1x11x15x43xf32>
  return %r : tensor<1x11x15x43xf32>
}

func.func @max_pool(%a: tensor<1x5x27x27xf32>, %b: tensor<3x3xf32>, %c: tensor<1x5x13x13xf32>)
    -> tensor<1x5x13x13xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}lanes along a parallel loop
  %r = linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<1x5x27x27xf32>, tensor<3x3xf32>)
      outs(%c : tensor<1x5x13x13xf32>) -> tensor<1x5x13x13xf32>
  return %r : tensor<1x5x13x13xf32>
}

// With an even number of lines, the window's loads are shared in both directions.
func.func @depthwise_in_squares(%a: tensor<2x46x19x43xf32>, %b: tensor<3x3x43xf32>,
    %c: tensor<2x44x17x43xf32>) -> tensor<2x44x17x43xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}for 4 rows at once
  %r = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<2x46x19x43xf32>, tensor<3x3x43xf32>)
      outs(%c : tensor<2x44x17x43xf32>) -> tensor<2x44x17x43xf32>
  return %r : tensor<2x44x17x43xf32>
}

// The image is the constant, and the window or the result has a size that is known only at run time.
// sizes: 2x3x5x3
func.func @constant_image_under_any_window(%b: tensor<?x3x5x3xf32>) -> tensor<1x2x32x3xf32> {
  %a = arith.constant WEIGHTS : tensor<1x3x34x5xf32>
  %c = tensor.empty() : tensor<1x2x32x3xf32>
  %r = linalg.conv_2d_nhwc_hwcf ins(%a, %b : tensor<1x3x34x5xf32>, tensor<?x3x5x3xf32>)
      outs(%c : tensor<1x2x32x3xf32>) -> tensor<1x2x32x3xf32>
  return %r : tensor<1x2x32x3xf32>
}

// sizes: 1x33x1x2
func.func @constant_image_into_any_result(%b: tensor<2x3x5x2xf32>, %c: tensor<1x?x1x2xf32>)
    -> tensor<1x?x1x2xf32> {
  %a = arith.constant WEIGHTS : tensor<1x34x3x5xf32>
  %r = linalg.conv_2d_nhwc_hwcf ins(%a, %b : tensor<1x34x3x5xf32>, tensor<2x3x5x2xf32>)
      outs(%c : tensor<1x?x1x2xf32>) -> tensor<1x?x1x2xf32>
  return %r : tensor<1x?x1x2xf32>
}
