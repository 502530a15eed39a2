// Converting and painting on YUV 4:2:0. A colour is a word with blue in its lowest byte.
#pragma once

#include "cl_kernels/math/real.h"
#include "cl_kernels/records/overlay.h"

MATH_BEGIN

/// Two by two pixels, as three pairs of bytes.
typedef struct {
  whole upper, lower;  ///< Luma.
  whole chroma;        ///< U, then V.
} YuvBlock;

enum { opaque = 64 };

/// What is laid over the four pixels of a block, row by row.
typedef struct {
  whole colours[4];
  whole alphas[4];  ///< From 0 to `opaque`.
} BlockPaint;

/// Each product is rounded down on its own, which gives the bytes of FFmpeg's converter on x86.
MATH whole colour_of_yuv(whole luma, whole chroma, YuvMatrix m) {
  const whole u = (chroma & 255) - 128, v = (chroma >> 8) - 128, grey = (luma - m.black) * m.luma_gain >> 13;
  return clamp(grey + (u * m.blue_from_u >> 13), 0, 255) |
         clamp(grey + (u * m.green_from_u >> 13) + (v * m.green_from_v >> 13), 0, 255) << 8 |
         clamp(grey + (v * m.red_from_v >> 13), 0, 255) << 16;
}

MATH YuvBlock painted_block(YuvBlock block, const BlockPaint* paint, YuvMatrix m) {
  const whole zero = block.chroma & 0;
  whole lumas[4], blue = zero, green = zero, red = zero, left = zero + 4 * opaque;
  UNROLL for (int i = 0; i < 4; ++i) {
    const whole alpha = paint->alphas[i], b = paint->colours[i] & 255, g = paint->colours[i] >> 8 & 255,
                r = paint->colours[i] >> 16 & 255;
    const whole luma = m.black + ((m.y_from_red * r + m.y_from_green * g + m.y_from_blue * b + 16384) >> 15);
    const whole old = (i < 2 ? block.upper : block.lower) >> 8 * (i % 2) & 255;
    lumas[i] = (old * ((int)opaque - alpha) + luma * alpha + opaque / 2) >> 6;
    blue += alpha * b;
    green += alpha * g;
    red += alpha * r;
    left -= alpha;
  }
  const whole u = ((block.chroma & 255) - 128) * left * 32768 + m.u_from_red * red + m.u_from_green * green +
                  m.u_from_blue * blue;
  const whole v = ((block.chroma >> 8) - 128) * left * 32768 + m.v_from_red * red + m.v_from_green * green +
                  m.v_from_blue * blue;
  const YuvBlock painted = {
      lumas[0] | lumas[1] << 8, lumas[2] | lumas[3] << 8,
      clamp(((u + (1 << 22)) >> 23) + 128, 0, 255) | clamp(((v + (1 << 22)) >> 23) + 128, 0, 255) << 8};
  return painted;
}

enum { mask_colour = 0xff0000, mask_alpha = 24 };

MATH_END
