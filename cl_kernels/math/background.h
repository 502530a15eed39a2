// An adaptive background model: for each pixel, its three most frequent colours (modes) and their weights.
//
// The first modes form a background image in the format of `foreground.h`. A mode moves one grey level
// towards each pixel that matches it, which makes it a running median and needs no fractional bits.
#pragma once

#include "cl_kernels/math/foreground.h"

MATH_BEGIN

enum { colour_modes = 3, rival_planes = 4 };

/// Weights are fractions of `full_weight`. The second mode counts as background from a fifth of it on.
enum { full_weight = 65535, established_weight = full_weight / 5 };

typedef struct {
  whole colours[colour_modes], weights[colour_modes];
  whole deviation;  ///< Mean deviation of pixels that match the first mode, in 1/256 levels.
} PixelModel;

/// In units of 1/32768. Until the model is `history` frames old, all frames have equal weight.
MATH int learning_rate(int age, int history) { return 32768 / min(age + 1, history); }

/// The next frame's age. Beyond 2^20, which exceeds any history, only its parity matters, so it alternates.
MATH int age_after(int age) { return age < 1 << 20 ? age + 1 : age - 1; }

MATH PixelModel unpacked_model(whole picture, const whole* rivals) {
  const PixelModel model = {{picture, rivals[0], rivals[1]},
                            {rivals[2] & 0xffff, rivals[2] >> 16 & 0xffff, rivals[3] & 0xffff},
                            rivals[3] >> 16 & 0xffff};
  return model;
}

MATH whole pack_halves(whole low, whole high) { return low | (whole)((word)high << 16); }

/// Returns the background image's pixel, and writes the rest of the model into `rivals`.
MATH whole pack_model(PixelModel model, whole* rivals) {
  rivals[0] = model.colours[1] & 0xffffff;
  rivals[1] = model.colours[2] & 0xffffff;
  rivals[2] = pack_halves(model.weights[0], model.weights[1]);
  rivals[3] = pack_halves(model.weights[2], model.deviation);
  const whole slack = model.deviation >> 7;
  return (model.colours[0] & 0xffffff) | (slack < 127 ? slack : (slack & 0) + 127) << 24;
}

MATH real largest_change(PixelChange p) {
  return fmax(fmax(fabs(p.change.x), fabs(p.change.y)), fabs(p.change.z));
}

MATH whole one_level_towards(whole colour, whole pixel) {
  UNROLL for (int shift = 0; shift < 24; shift += 8) {
    const whole own = colour >> shift & 255, wanted = pixel >> shift & 255;
    colour = own < wanted ? colour + (1 << shift) : own > wanted ? colour - (1 << shift) : colour;
  }
  return colour;
}

MATH whole moving_average(whole value, whole target, int rate) {
  return value + (((target - value) * rate + 16384) >> 15);
}

/// Returns the pixel's foreground evidence, from 0 to 255 as in a silhouette, and updates the model with it.
MATH whole classify_and_update(PixelModel* model, whole pixel, Exposure exposure, int age, int history) {
  const whole none = pixel & 0;
  if (age == 0) {
    const PixelModel first = {{pixel, none, none}, {none + (int)full_weight, none, none}, none};
    *model = first;
    return none;
  }
  exposure.noise *= 0.6f;  // The pixel's own slack covers the rest of the noise.
  const PixelChange usual = pixel_change(pixel, model->colours[0], exposure);
  const real tolerance = 14.0f + to_real(model->deviation) * (2.0f / 256), apart = largest_change(usual);
  const whole stands_out = may_be_foreground(usual, exposure);
  whole matches[colour_modes] = {apart < tolerance, none, none};
  whole evidence = none;

  // Most pixels match their first mode and need no further test.
  if (any_lane(stands_out | (matches[0] == 0))) {
    const PixelChange second = pixel_change(pixel, model->colours[1], exposure);
    const real from_second = largest_change(second),
               from_third = largest_change(pixel_change(pixel, model->colours[2], exposure));
    matches[1] = (matches[0] == 0) & (from_second < tolerance);
    matches[2] = ((matches[0] | matches[1]) == 0) & (from_third < tolerance);
    const whole by_first = foreground_of(usual, exposure), by_second = foreground_of(second, exposure);
    const whole is_rival = (model->weights[1] > (int)established_weight) & (by_second < by_first);
    evidence = stands_out ? (is_rival ? by_second : by_first) : none;
  }

  const int rate = learning_rate(age, history);
  model->deviation = matches[0] ? moving_average(model->deviation, to_whole(256.0f * apart), max(rate, 328))
                                : model->deviation;
  UNROLL for (int i = 0; i < colour_modes; ++i) {
    model->weights[i] = moving_average(model->weights[i], matches[i] ? none + (int)full_weight : none, rate);
    if ((age < 16 || age % 2 == 0) && any_lane(matches[i]))
      model->colours[i] = matches[i] ? one_level_towards(model->colours[i], pixel) : model->colours[i];
  }

  // An unmatched colour replaces the weakest mode. Modes are then kept in order of weight.
  const whole is_known = matches[0] | matches[1] | matches[2];
  model->colours[2] = is_known ? model->colours[2] : pixel & 0xffffff;
  model->weights[2] = is_known ? model->weights[2] : none + 2 * rate;
  UNROLL for (int i = 1; i >= 0; --i) {
    const whole colour = model->colours[i], weight = model->weights[i],
                rises = model->weights[i + 1] > weight;
    model->colours[i] = rises ? model->colours[i + 1] : colour;
    model->colours[i + 1] = rises ? colour : model->colours[i + 1];
    model->weights[i] = rises ? model->weights[i + 1] : weight;
    model->weights[i + 1] = rises ? weight : model->weights[i + 1];
  }
  return evidence;
}

MATH_END
