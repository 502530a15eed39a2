#include "jobs/capture/shape_samples.hpp"

#include "jobs/capture/outline_finder.hpp"

namespace marey::capture {

std::vector<body::ShapeSample> sample_shapes(const Engine& engine, const io::Footage& footage,
                                             const KeypointSource& source,
                                             const std::map<std::int64_t, Vec3>& path, float stature_m,
                                             const std::function<void()>& between_frames) {
  // The person is found anew for each stretch, and the crops take some frames to settle.
  constexpr int stretches = 10, stretch_frames = 16, stride = 4;
  const KeypointScene scene{
      footage, source.has_pictures ? body::SilhouetteSource::network : body::SilhouetteSource::none,
      source.has_pictures};
  people::Trail trail;
  std::vector<std::int64_t> frames;
  for (const auto& [frame, pelvis] : path) {
    trail.emplace_back(footage.time_of(frame), pelvis);
    if (frame >= footage.first_frame()) frames.push_back(frame);
  }
  const auto options = std::make_shared<const people::PeopleOptions>(
      people::PeopleOptions{footage.setup().cameras, stature_m, 1, {trail}});

  std::vector<body::ShapeSample> samples;
  std::optional<OutlineFinder> outlines;
  if (source.has_pictures) outlines.emplace(engine, scene);
  std::int64_t end = 0;
  for (int stretch = 0; stretch < stretches && !frames.empty(); ++stretch) {
    const std::int64_t begin = std::max(frames[stretch * frames.size() / stretches], end);
    end = std::min(begin + stretch_frames, frames.back() + 1);
    if (begin >= end) break;
    const auto before =
        std::make_shared<const Observation>(Observation{begin - 1, people::PeopleTracker(options)});
    Observer observer(footage, source, before);
    observer.use_engine(engine, source.has_pictures, {});
    const auto reader = observer.read_after(before, end, scene.is_in_colour);
    while (const std::optional<io::Frames> images = reader->next()) {
      between_frames();
      const std::vector<people::Track> tracks = scene.tracks_of(*images);
      const people::Track* track = find_track(tracks, 1);
      if (track == nullptr || !is_located(*track) || (images->index - begin + 1) % stride != 0) continue;
      samples.push_back({*track});
      if (outlines) outlines->find(*images, tracks, samples.back());
    }
  }
  return samples;
}

}  // namespace marey::capture
