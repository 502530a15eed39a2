#include "cl_kernels/math/colour_model.h"

#include "host_tasks/segmentation.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

template <int Channels>
void cut_terms_of(const uchar* image, ImageView<const float> prior, const ColourModel& model,
                  CutEnergy energy, float* terms) {
  parallel_for(prior.size.height, 32, [=, &model](int begin, int end) {
    const auto [width, height] = prior.size;
    const std::int64_t plane = prior.size.area();
    for (int y = begin; y < end; ++y) {
      const std::ptrdiff_t row = std::ptrdiff_t{y} * width, below = y + 1 < height ? width : 0;
      for (int x = 0; x < width; x += lanes) {
        const auto pixels = [&](std::ptrdiff_t offset) {
          return load_pixels<Channels>(image + Channels * (row + x + offset));
        };
        const whole own = pixels(0);
        float* const to = terms + row + x;
        store_lanes(to, cut_gain(own, Channels, load(&prior(x, y)), &model, energy), width - x);
        store_lanes(to + plane, cut_cost(own, pixels(1), Channels, energy), width - x);
        store_lanes(to + 2 * plane, below > 0 ? cut_cost(own, pixels(below), Channels, energy) : real{},
                    width - x);
      }
      terms[plane + row + width - 1] = 0;
    }
  });
}

}  // namespace

template <>
void learn_colours<this_isa>(const uchar* image, int channels, ImageView<const uchar> labels,
                             ColourLearning learning, const ColourModel& earlier, ColourModel& model) {
  const int samples = learning.side * learning.side;
  uint votes[colour_bins] = {};
  whole sums[2][4] = {};
  for (int first = 0; first < samples; first += lanes) {
    const whole numbers = lane_indices(first);
    const whole at =
        colour_sample(clamp(numbers, 0, samples - 1), learning.side, labels.size.width, labels.size.height);
    const whole pixels = gather_pixel(image, at, channels) & (channels == 1 ? 255 : 0xffffff);
    const whole own = numbers < samples ? label_votes(gather_byte(labels.data, at)) : whole{},
                bins = colour_bin(pixels, channels);
    for (int lane = 0; lane < lanes; ++lane) votes[bins[lane]] += own[lane];
    UNROLL for (int k = 0; k < 8; ++k) sums[k / 4][k % 4] +=
        (own >> k / 4 * 16 & 3) * (k % 4 != 0 ? pixels >> 8 * (k % 4 - 1) & 255 : 1 - whole{});
  }

  model = {};
  float totals[2] = {};
  for (const int k : {0, 1}) {
    for (int bin = 0; bin < bins_in_use(channels); ++bin) {
      model.counts[k][bin] =
          learning.memory * earlier.counts[k][bin] + static_cast<float>(votes[bin] >> 16 * k & 0xffff);
      totals[k] += model.counts[k][bin];
    }
    for (int c = 0; c < 3; ++c)
      model.means[k][c] = to_real(sum_of_lanes(sums[k][c + 1])) / to_real(max(sum_of_lanes(sums[k][0]), 1));
  }
  for (int bin = 0; bin < bins_in_use(channels); ++bin)
    model.log_odds[bin] =
        log_odds_of(model.counts[0][bin], model.counts[1][bin], totals[0], totals[1], learning.max_odds);
}

template <>
void cut_terms<this_isa>(const uchar* image, int channels, ImageView<const float> prior,
                         const ColourModel& model, CutEnergy energy, float* terms) {
  (channels == 1 ? cut_terms_of<1> : cut_terms_of<3>)(image, prior, model, energy, terms);
}

}  // namespace marey::host
