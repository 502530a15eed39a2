#include "cl_kernels/math/background.h"

#include "host_tasks/background.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void learn_background<this_isa>(const uchar* colour, int pixels, int plane, Exposure exposure, int age,
                                int history, BackgroundWords<const uint> before, BackgroundWords<uint> after,
                                uchar* evidence) {
  parallel_for(pixels, 1 << 14, [=](int begin, int end) {
    const Exposure own = exposure;  // A copy, which the stores cannot alias.
    for (std::ptrdiff_t at = begin; at < end; at += lanes) {
      whole words[rival_planes];
      UNROLL for (int i = 0; i < rival_planes; ++i) words[i] = load_as<whole>(before.rivals + i * plane + at);
      PixelModel model = unpacked_model(load_as<whole>(before.picture + at), words);
      store_bytes(evidence + at,
                  classify_and_update(&model, load_triples(colour + 3 * at), own, age, history),
                  static_cast<int>(end - at));
      const whole picture = pack_model(model, words);
      std::memcpy(after.picture + at, &picture, sizeof picture);
      UNROLL for (int i = 0; i < rival_planes; ++i)
          std::memcpy(after.rivals + i * plane + at, words + i, sizeof picture);
    }
  });
}

}  // namespace marey::host
