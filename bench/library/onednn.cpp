// Kernels on oneDNN 2.x. Primitives and buffers are created outside the timed region;
// layout changes, including those of weights, are inside it.
#include "bench.h"
#include <oneapi/dnnl/dnnl.hpp>

using namespace dnnl;
using tag = memory::format_tag;
using Args = std::unordered_map<int, memory>;

static engine cpu(engine::kind::cpu, 0);
static std::vector<std::pair<primitive, Args>> steps;

static memory::desc f32(memory::dims dims, tag layout) {
  return {dims, memory::data_type::f32, layout};
}
static memory buffer(memory::desc d) { return {d, cpu}; }
static memory input(memory::desc d, int seed) {
  return {d, cpu, random_f32(d.get_size() / 4, seed)};
}

static void measure(memory first, memory result) {
  stream s(cpu);
  float *in = (float *)first.get_data_handle(), *out = (float *)result.get_data_handle();
  MEASURE(in[0] = POKE, ({
            for (auto &[p, args] : steps)
              p.execute(s, args);
            s.wait();
          }),
          check_f32(out, result.get_desc().get_size() / 4));
}

static memory relayout(memory from, memory::desc to) {
  if (from.get_desc() == to)
    return from;
  memory m = buffer(to);
  steps.push_back({reorder(from, m), {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, m}}});
  return m;
}

static memory product(memory a, memory b, memory::desc out, primitive_attr attr = {}) {
  memory c = buffer(out);
  steps.push_back({matmul({{a.get_desc(), b.get_desc(), out}, attr, cpu}),
                   {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}}});
  return c;
}

static void softmax_into(memory x, memory y, int axis) {
  steps.push_back({softmax_forward({{prop_kind::forward_inference, x.get_desc(), axis}, cpu}),
                   {{DNNL_ARG_SRC, x}, {DNNL_ARG_DST, y}}});
}

static void matmul_f32() {
  auto d = f32({512, 512}, tag::ab);
  memory a = input(d, 1);
  measure(a, product(a, input(d, 2), d));
}

static void batch_matmul() {
  memory a = input(f32({32, 128, 64}, tag::abc), 1);
  measure(a, product(a, input(f32({32, 64, 128}, tag::abc), 2), f32({32, 128, 128}, tag::abc)));
}

// Without VNNI, oneDNN saturates 16-bit intermediates: its checksum may differ.
static void matmul_i8() {
  enum { N = 384, K = 768 };
  int8_t *a = random_i8(N * K, 1), *b = random_i8(K * N, 2);
  int32_t *c = NEW(int32_t, N *N), offset = 0;
  MEASURE(a[0] = POKE_INT,
          dnnl_gemm_s8s8s32('N', 'N', 'F', N, N, K, 1, a, K, 0, b, N, 0, 0, c, N, &offset),
          check_i32(c, N * N));
}

static void mlp() {
  memory x = input(f32({128, 784}, tag::ab), 1), w = input(f32({784, 1000}, tag::ab), 2);
  memory bias = input(f32({1, 1000}, tag::ab), 3), y = buffer(f32({128, 1000}, tag::ab));
  post_ops relu;
  relu.append_eltwise(1, algorithm::eltwise_relu, 0, 0);
  primitive_attr attr;
  attr.set_post_ops(relu);
  steps.push_back(
      {matmul({{x.get_desc(), w.get_desc(), bias.get_desc(), y.get_desc()}, attr, cpu}),
       {{DNNL_ARG_SRC, x}, {DNNL_ARG_WEIGHTS, w}, {DNNL_ARG_BIAS, bias}, {DNNL_ARG_DST, y}}});
  measure(x, y);
}

static void attention() {
  auto d = f32({8, 256, 64}, tag::abc);
  memory q = input(d, 1);
  primitive_attr scale;
  scale.set_output_scales(0, {0.125f});
  memory scores =
      product(q, input(f32({8, 64, 256}, tag::acb), 2), f32({8, 256, 256}, tag::abc), scale);
  softmax_into(scores, scores, 2);
  measure(q, product(scores, input(d, 3), d));
}

// `inner` is the layout of the images that the convolution itself works on.
static void convolve(memory::dims in, memory::dims out, tag images, memory::desc filter, tag inner,
                     int stride = 1, int dilation = 1) {
  convolution_forward::primitive_desc pd({prop_kind::forward_inference,
                                          algorithm::convolution_auto,
                                          f32(in, inner),
                                          f32(filter.dims(), tag::any),
                                          f32(out, inner),
                                          {stride, stride},
                                          {dilation - 1, dilation - 1},
                                          {0, 0},
                                          {0, 0}},
                                         cpu);
  memory x = input(f32(in, images), 1), y = buffer(pd.dst_desc());
  Args args = {{DNNL_ARG_SRC, relayout(x, pd.src_desc())},
               {DNNL_ARG_WEIGHTS, relayout(input(filter, 2), pd.weights_desc())},
               {DNNL_ARG_DST, y}};
  steps.push_back({convolution_forward(pd), args});
  measure(x, relayout(y, f32(out, images)));
}

static void conv_nhwc() {
  convolve({1, 64, 58, 58}, {1, 64, 56, 56}, tag::nhwc, f32({64, 64, 3, 3}, tag::hwio), tag::nhwc);
}
static void conv_nchw() {
  convolve({1, 64, 58, 58}, {1, 64, 56, 56}, tag::nchw, f32({64, 64, 3, 3}, tag::oihw), tag::any);
}
static void depthwise() {
  convolve({1, 96, 114, 114}, {1, 96, 112, 112}, tag::nhwc, f32({96, 1, 1, 3, 3}, tag::hwigo),
           tag::nhwc);
}

// Any square convolution, for the sweep. The sizes are the fields of its Convolution.
static void convolution() {
  int batch = next_size(), channels = next_size(), filters = next_size(), out = next_size();
  int window = next_size(), stride = next_size(), dilation = next_size(), last = next_size();
  int in = (out - 1) * stride + (window - 1) * dilation + 1;
  convolve({batch, channels, in, in}, {batch, filters, out, out}, last ? tag::nhwc : tag::nchw,
           f32({filters, channels, window, window}, last ? tag::hwio : tag::oihw),
           last ? tag::nhwc : tag::any, stride, dilation);
}

static void softmax() {
  auto d = f32({1024, 1000}, tag::ab);
  memory x = input(d, 1), y = buffer(d);
  softmax_into(x, y, 1);
  measure(x, y);
}

static void layernorm() {
  auto d = f32({1024, 768}, tag::ab), row = f32({768}, tag::a);
  memory x = input(d, 1), y = buffer(d);
  auto flags = normalization_flags::use_scale | normalization_flags::use_shift;
  steps.push_back(
      {layer_normalization_forward({{prop_kind::forward_inference, d, 1e-5f, flags}, cpu}),
       {{DNNL_ARG_SRC, x},
        {DNNL_ARG_SCALE, input(row, 2)},
        {DNNL_ARG_SHIFT, input(row, 3)},
        {DNNL_ARG_DST, y}}});
  measure(x, y);
}

static void gelu() {
  auto d = f32({1024, 1024}, tag::ab);
  memory x = input(d, 1), gate = buffer(d), r = buffer(d);
  auto apply = [&](algorithm f, memory from, memory to, float alpha = 0) {
    steps.push_back({eltwise_forward({{prop_kind::forward_inference, f, d, alpha, 0}, cpu}),
                     {{DNNL_ARG_SRC, from}, {DNNL_ARG_DST, to}}});
  };
  apply(algorithm::eltwise_exp, input(d, 2), gate);
  apply(algorithm::eltwise_tanh, gate, gate);
  apply(algorithm::eltwise_linear, x, r, 4);
  apply(algorithm::eltwise_gelu_erf, r, r);
  steps.push_back({binary({{algorithm::binary_mul, d, d, d}, cpu}),
                   {{DNNL_ARG_SRC_0, r}, {DNNL_ARG_SRC_1, gate}, {DNNL_ARG_DST, r}}});
  measure(x, r);
}

static void transpose() {
  memory x = input(f32({1200, 1536}, tag::ab), 1);
  measure(x, relayout(x, f32({1200, 1536}, tag::ba)));
}

KERNELS({"convolution", convolution}, {"dense-matmul-f32", matmul_f32},
        {"dense-batch-matmul", batch_matmul}, {"dense-matmul-i8", matmul_i8}, {"dense-mlp", mlp},
        {"dense-attention", attention}, {"dense-conv-nhwc", conv_nhwc},
        {"dense-conv-nchw", conv_nchw}, {"dense-conv-depthwise", depthwise},
        {"dense-softmax", softmax}, {"dense-layernorm", layernorm}, {"dense-gelu", gelu},
        {"dense-transpose", transpose})
