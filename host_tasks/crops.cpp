#include "cl_kernels/math/crops.h"

#include "host_tasks/keypoint_networks.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void cut_crops<this_isa>(const uchar* colours, const ImagePlace* places, std::span<const Crop> crops,
                         int side, bool has_black_border, float gain, float bias, float* pixels) {
  parallel_for(static_cast<int>(crops.size()) * side, 16, [&](int begin, int end) {
    for (int line = begin; line < end; ++line) {
      const Crop& crop = crops[line / side];
      for (int x = 0; x < side; x += lanes) {
        const CropColour colour =
            crop_pixel(colours, places[crop.view], &crop, side, has_black_border ? 1 : 0,
                       to_real(lane_indices(x)), splat(to_real(line % side)));
        const real red = colour.red * gain + bias, green = colour.green * gain + bias;
        const real blue = colour.blue * gain + bias;
        const real even[] = {interleaved<0>(red, blue), interleaved<1>(red, blue)};
        const real odd[] = {interleaved<0>(green, real{}), interleaved<1>(green, real{})};
        float* out = pixels + 4 * (std::ptrdiff_t{line} * side + x);
        UNROLL for (int half = 0; half < 2; ++half) {
          store(out + 2 * half * lanes, interleaved<0>(even[half], odd[half]));
          store(out + (2 * half + 1) * lanes, interleaved<1>(even[half], odd[half]));
        }
      }
    }
  });
}

template <>
void read_landmarks<this_isa>(const float* outputs, LandmarkLayout layout, std::span<Landmarks> found) {
  for (Landmarks& own : found) {
    own.presence = outputs[layout.presence];
    for (int point = 0; point < landmark_count; ++point)
      own.points[point] = read_landmark(outputs, layout, point);
    outputs += layout.floats;
  }
}

template <>
void read_masks<this_isa>(const float* outputs, LandmarkLayout layout, int count, uchar* masks) {
  constexpr std::ptrdiff_t pixels = landmark_side * landmark_side;
  for (std::ptrdiff_t index = 0; index < count; ++index) {
    const float* logits = outputs + index * layout.floats + layout.mask;
    for (int at = 0; at < pixels; at += lanes)
      store_bytes(masks + index * pixels + at, mask_byte(load(logits + at)), lanes);
  }
}

}  // namespace marey::host
