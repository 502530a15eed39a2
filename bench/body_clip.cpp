#include "bench/body_clip.hpp"

#include <fmt/core.h>

#include "engine/io/rigs/rig_file.hpp"

namespace marey::bench {

Search default_search(const Engine& engine) {
  return suits_large_batches(engine) ? Search::crossover : Search::limbs;
}

BodyClip::BodyClip(const Engine& engine, const Path& folder, BodyKind kind, bool with_views,
                   std::uint32_t seed)
    : body(make_body(kind)) {
  Studio studio{.cameras = read_rig(folder / "calibration.toml").cameras};
  const int count = static_cast<int>(studio.cameras.size());
  for (int view = 1; view <= count; ++view) {
    const Path images = folder / fmt::format("cam{}", view);
    sources.push_back(open_source(exists(images) ? images : folder / fmt::format("mask{:02}.mkv", view),
                                  {.decoder_threads = 1}));
  }
  if (with_views) {
    studio.grey_cameras = studio.cameras;
    for (int view = 1; view <= count; ++view)
      sources.push_back(open_source(folder / fmt::format("cam{:02}.mp4", view), {.decoder_threads = 1}));
  }
  studio.lay_out(shape_of(sources));
  start =
      find_start(engine, sources, {}, studio, body, {.search = default_search(engine), .seed = seed}).value();
}

}  // namespace marey::bench
