// An adaptive background: for each pixel, the three colours that it shows most, and how often.
//
// The commonest is a background picture as `foreground.h` takes it. A colour follows the pixels that match
// it by one level at a time, which makes it their running median and needs no fraction.
#pragma once

#include "cl_kernels/math/foreground.h"

MATH_BEGIN

enum { colour_modes = 3, rival_planes = 4 };

/// Weights are shares of this, and a rival counts as background from a fifth on.
enum { full_weight = 65535, established_weight = full_weight / 5 };

typedef struct {
  whole colours[colour_modes], weights[colour_modes];
  whole deviation;  ///< Of the pixels that match the first colour, in 256ths of a level.
} PixelModel;

/// In 32768ths. While the model is young, each frame counts as much as those before it.
MATH int learning_rate(int age, int history) { return 32768 / min(age + 1, history); }

/// Past any history, only whether it is even matters.
MATH int age_after(int age) { return age < 1 << 20 ? age + 1 : age - 1; }

MATH PixelModel unpacked_model(whole picture, const whole* rivals) {
  const PixelModel model = {{picture, rivals[0], rivals[1]},
                            {rivals[2] & 0xffff, rivals[2] >> 16 & 0xffff, rivals[3] & 0xffff},
                            rivals[3] >> 16 & 0xffff};
  return model;
}

MATH whole two_halves(whole low, whole high) { return low | (whole)((word)high << 16); }

/// Returns the picture's word.
MATH whole pack_model(PixelModel model, whole* rivals) {
  rivals[0] = model.colours[1] & 0xffffff, rivals[1] = model.colours[2] & 0xffffff;
  rivals[2] = two_halves(model.weights[0], model.weights[1]),
  rivals[3] = two_halves(model.weights[2], model.deviation);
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

MATH whole eased(whole value, whole target, int rate) {
  return value + (((target - value) * rate + 16384) >> 15);
}

/// Judges a pixel from 0 to 255, as a silhouette's, and then learns from it.
MATH whole judge_and_learn(PixelModel* model, whole pixel, Exposure exposure, int age, int history) {
  const whole none = pixel & 0;
  if (age == 0) {
    const PixelModel first = {{pixel, none, none}, {none + (int)full_weight, none, none}, none};
    *model = first;
    return none;
  }
  exposure.noise *= 0.6f;  // The rest is in each pixel's own slack.
  const PixelChange usual = pixel_change(pixel, model->colours[0], exposure);
  const real tolerance = 14.0f + to_real(model->deviation) * (2.0f / 256), apart = largest_change(usual);
  const whole stands_out = may_be_foreground(usual, exposure);
  whole matches[colour_modes] = {apart < tolerance, none, none};
  whole evidence = none;

  // Most pixels show their usual colour, and that settles them.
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
  model->deviation =
      matches[0] ? eased(model->deviation, to_whole(256.0f * apart), max(rate, 328)) : model->deviation;
  UNROLL for (int i = 0; i < colour_modes; ++i) {
    model->weights[i] = eased(model->weights[i], matches[i] ? none + (int)full_weight : none, rate);
    if ((age < 16 || age % 2 == 0) && any_lane(matches[i]))
      model->colours[i] = matches[i] ? one_level_towards(model->colours[i], pixel) : model->colours[i];
  }

  // A new colour replaces the rarest, and colours move up as they become commoner.
  const whole is_known = matches[0] | matches[1] | matches[2];
  model->colours[2] = is_known ? model->colours[2] : pixel & 0xffffff;
  model->weights[2] = is_known ? model->weights[2] : none + 2 * rate;
  UNROLL for (int i = 1; i >= 0; --i) {
    const whole colour = model->colours[i], weight = model->weights[i],
                rises = model->weights[i + 1] > weight;
    model->colours[i] = rises ? model->colours[i + 1] : colour,
    model->colours[i + 1] = rises ? colour : model->colours[i + 1];
    model->weights[i] = rises ? model->weights[i + 1] : weight,
    model->weights[i + 1] = rises ? weight : model->weights[i + 1];
  }
  return evidence;
}

MATH_END
