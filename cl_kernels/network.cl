// The steps of a convolutional network. The unit of work is a strip of four adjacent pixels with four
// channels, so that each weight that is loaded serves four pixels.
//
// Strips are numbered through the rows of all images of a batch. Only the images that the list `batch`
// counts are computed.
//
// SHARED_QUADS: the size of local memory, at least STRIP * GROUP.
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/real.h"
#include "cl_kernels/records/network.h"

#define GROUP 256
#define STRIP 4

typedef struct {
  int image, x, y;
} Strip;

MATH Strip strip_at(FeatureMap map, int number) {
  const uint across = (map.width + STRIP - 1) / STRIP;
  const uint row = (uint)number / across, image = row / (uint)map.height;
  const Strip strip = {image, (number - row * across) * STRIP, row - image * map.height};
  return strip;
}

MATH int quads_in_row(int channels) {
  return (channels + weight_row_unit - 1) / weight_row_unit * (weight_row_unit / 4);
}

/// One wide load. Some drivers split `vload_half4` from global memory into four.
MATH float4 four_weights(global const uint2* weights) {
  const uint2 bits = *weights;
  return vload_half4(0, (const half*)&bits);
}

MATH float4 relu6_if(int applies, float4 value) { return applies ? clamp(value, 0.0f, 6.0f) : value; }

/// Zero outside the map.
MATH float4 quad_at(global const float4* in, FeatureMap map, int x, int y, int quad) {
  const int is_inside = (uint)x < (uint)map.width && (uint)y < (uint)map.height;
  return is_inside ? in[(y * map.width + x) * (map.channels / 4) + quad] : (float4)0.0f;
}

/// `window` and `stride` are constants wherever this is called, so the loops unroll.
MATH void filter_strip(NetworkStep step, int window, int stride, global const float4* in,
                       global const uint2* weights, Strip strip, int quad, float4* values) {
  const int pitch = quads_in_row(step.depth);
  weights += step.filter / 4 + quad;
  const float4 bias = four_weights(weights);
  UNROLL for (int pixel = 0; pixel < STRIP; ++pixel) values[pixel] = bias;
#if WINDOW == 5 || LEAN
#pragma unroll 1  // All rows at once need too many registers.
#endif
  for (int row = 0; row < window; ++row) {
    float4 taps[5];
    SETTLE(strip.x);
    UNROLL for (int tap = 0; tap < window; ++tap) {
      taps[tap] = four_weights(weights + (1 + row * window + tap) * pitch);
    }
    UNROLL for (int column = 0; column < (STRIP - 1) * stride + window; ++column) {
      const float4 value = quad_at(in, step.in, strip.x * stride - step.padding + column,
                                   strip.y * stride - step.padding + row, quad);
      UNROLL for (int pixel = 0; pixel < STRIP; ++pixel) {
        const int tap = column - pixel * stride;
        if (tap >= 0 && tap < window) values[pixel] += taps[tap] * value;
      }
      if ((column % 2 == 1) | (WINDOW * STRIDE > 6))
        UNROLL for (int pixel = 0; pixel < STRIP; ++pixel) SETTLE(values[pixel]);
    }
  }
}

MATH float4 gather_one(NetworkStep step, global const float4* in, int x, int y, int quad) {
  const FeatureMap map = step.in;
  if (step.gather == gather_window) {
    const int tap = (uint)quad / (uint)(map.channels / 4), row = (uint)tap / (uint)step.window;
    return quad_at(in, map, x * step.stride - step.padding + tap - row * step.window,
                   y * step.stride - step.padding + row, quad - tap * (map.channels / 4));
  }
  if (step.gather == gather_maximum) {
    return fmax(fmax(quad_at(in, map, 2 * x, 2 * y, quad), quad_at(in, map, 2 * x + 1, 2 * y, quad)),
                fmax(quad_at(in, map, 2 * x, 2 * y + 1, quad), quad_at(in, map, 2 * x + 1, 2 * y + 1, quad)));
  }
  if (step.gather == gather_unfolded) {
    return quad_at(in, map, x / 2, y / 2, (y % 2 * 2 + x % 2) * (step.depth / 4) + quad);
  }
  const int far_x = clamp(x / 2 + x % 2 * 2 - 1, 0, map.width - 1);
  const int far_y = clamp(y / 2 + y % 2 * 2 - 1, 0, map.height - 1);
  return 0.5625f * quad_at(in, map, x / 2, y / 2, quad) + 0.0625f * quad_at(in, map, far_x, far_y, quad) +
         0.1875f * (quad_at(in, map, far_x, y / 2, quad) + quad_at(in, map, x / 2, far_y, quad));
}

/// WINDOW and STRIDE are those of a depthwise step, and 0 for any other.
MATH void gather_strip(NetworkStep step, global const float4* in, global const uint2* weights, Strip strip,
                       int quad, float4* values) {
#if WINDOW
  filter_strip(step, WINDOW, STRIDE, in, weights, strip, quad, values);
#else
  (void)weights;
  if (step.gather == gather_same) {
    UNROLL for (int i = 0; i < STRIP; ++i) values[i] = quad_at(in, step.in, strip.x + i, strip.y, quad);
  } else {
    UNROLL for (int i = 0; i < STRIP; ++i) values[i] = gather_one(step, in, strip.x + i, strip.y, quad);
  }
#endif
  UNROLL for (int i = 0; i < STRIP; ++i) values[i] =
      relu6_if(step.activations & relu_after_gather, values[i]);
}

/// Adds the residual, and stores four channels of one pixel. `memory` and `out` are the image's own.
MATH void finish_quad(NetworkStep step, global const float* memory, global float* out, int x, int y, int quad,
                      float4 value) {
  if (x >= step.out.width) return;
  const int at = (y * step.out.width + x) * step.out.channels + 4 * quad;
  if (step.residual >= 0) value += *(global const float4*)(memory + step.residual + at);
  value = relu6_if(step.activations & relu_after_residual, value);
  if (step.activations & logistic_at_end) value = 1.0f / (1.0f + exp(-value));

  out += step.out.offset + at;
  if ((step.out.channels | step.out.offset) % 4 == 0) {
    *(global float4*)out = value;
    return;
  }
  const int left = step.out.channels - 4 * quad;
  out[0] = value.x;
  if (left > 1) out[1] = value.y;
  if (left > 2) out[2] = value.z;
  if (left > 3) out[3] = value.w;
}

// A step without a matrix: an item makes four channels of a strip. `pitches` are the floats for each image
// in `in`, `memory` and `out`, and `images` is the range to compute.
FOUR_WAVES
kernel_of(GROUP, 1) void gather_step(NetworkStep step, global const List* batch, int2 images, int4 pitches,
                                     global const uint2* weights, global const float* in,
                                     global const float* memory, global float* out) {
  const uint number = (uint)get_global_id(0) / (uint)(step.depth / 4);
  const int quad = get_global_id(0) - number * (step.depth / 4);
  const Strip strip = strip_at(step.out, number);
  const int image = images.x + strip.image;
  if (image >= min(images.y, (int)batch->count)) return;

  float4 values[STRIP];
  gather_strip(step, (global const float4*)(in + image * pitches.x + step.in.offset), weights, strip, quad,
               values);
  UNROLL for (int i = 0; i < STRIP; ++i) {
    finish_quad(step, memory + image * pitches.y, out + image * pitches.z, strip.x + i, strip.y, quad,
                values[i]);
  }
}

// A step with a matrix. A group gathers `tile.x` strips into local memory, and makes `tile.y` quads of
// output channels for them. Small maps have too few strips to fill a device, so `tile.z` items share each
// sum.
FOUR_WAVES
kernel_of(GROUP, 1) void product_step(NetworkStep step, global const List* batch, int2 images, int4 pitches,
                                      global const uint2* weights, global const float* in,
                                      global const float* memory, global float* out, int4 tile) {
  local float4 shared[SHARED_QUADS];
  int item = get_local_id(0);
  const int first_strip = group_index(0) * tile.x;
  const int depth = step.depth / 4, end_image = min(images.y, (int)batch->count);
  const int strip_pitch = STRIP * depth + 1;  // Odd, so that strips fall into different banks.
  const int is_needed = images.x + strip_at(step.out, first_strip).image < end_image;

  // Gather.
  for (int i = item; is_needed && i < tile.x * depth; i += GROUP) {
    const int own = (uint)i / (uint)depth, quad = i - own * depth;
    const Strip strip = strip_at(step.out, first_strip + own);
    const int image = min(images.x + strip.image, end_image - 1);
    int place = own * strip_pitch + quad;
    SETTLE(place);
    float4 values[STRIP];
    gather_strip(step, (global const float4*)(in + image * pitches.x + step.in.offset), weights, strip, quad,
                 values);
    UNROLL for (int pixel = 0; pixel < STRIP; ++pixel) shared[place + pixel * depth] = values[pixel];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  SETTLE(item);

  // Multiply this item's share of the gathered values.
  const int outputs = tile.x * tile.y, share = (uint)item / (uint)outputs, output = item - share * outputs;
  const int own = (uint)output / (uint)tile.y, quad = group_index(1) * tile.y + output - own * tile.y;
  const int works = is_needed && share < tile.z && 4 * quad < step.out.channels;
  const int pitch = quads_in_row(step.out.channels);
  global const uint2* matrix = weights + step.matrix / 4 + quad;
  float4 sums[STRIP] = {0.0f, 0.0f, 0.0f, 0.0f};
  if (works) {
    _Pragma("unroll 2") for (int k = share; k < depth; k += tile.z) {
      global const uint2* rows = matrix + (1 + 4 * k) * pitch;
      const float4 w0 = four_weights(rows), w1 = four_weights(rows + pitch);
      const float4 w2 = four_weights(rows + 2 * pitch), w3 = four_weights(rows + 3 * pitch);
      UNROLL for (int pixel = 0; pixel < STRIP; ++pixel) {
        const float4 a = shared[own * strip_pitch + pixel * depth + k];
        sums[pixel] = a.w * w3 + (a.z * w2 + (a.y * w1 + (a.x * w0 + sums[pixel])));
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // Add up the shares, in a fixed order.
  UNROLL for (int pixel = 0; pixel < STRIP; ++pixel) shared[pixel * GROUP + item] = sums[pixel];
  barrier(CLK_LOCAL_MEM_FENCE);
  const Strip strip = strip_at(step.out, first_strip + own);
  const int image = images.x + strip.image;
  for (int pixel = share; works && image < end_image && pixel < STRIP; pixel += tile.z) {
    float4 sum = four_weights(matrix);
    for (int other = 0; other < tile.z; ++other) sum += shared[pixel * GROUP + other * outputs + output];
    finish_quad(step, memory + image * pitches.y, out + image * pitches.z, strip.x + pixel, strip.y, quad,
                relu6_if(step.activations & relu_after_product, sum));
  }
}
