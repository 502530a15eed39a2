#include "engine/jobs/body_inputs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/io/rigs/rig_file.hpp"

namespace marey {
namespace {

Rig chosen_cameras(const BodyFiles& files) {
  Rig rig = read_rig(files.rig);
  if (files.cameras.empty()) return rig;
  Rig chosen;
  for (const std::string& name : files.cameras) {
    const auto found = std::ranges::find(rig.names, name);
    if (found == rig.names.end()) {
      throw file_error(files.rig,
                       fmt::format("it has no camera '{}', only {}", name, fmt::join(rig.names, ", ")));
    }
    if (std::ranges::count(chosen.names, name) > 0)
      throw UsageError(fmt::format("--cameras names '{}' twice", name));
    chosen.names.push_back(name);
    chosen.cameras.push_back(rig.cameras[found - rig.names.begin()]);
  }
  return chosen;
}

Camera camera_for(const JobRun& run, const BodyFiles& files, const std::string& name, const Camera& camera,
                  const FrameSource& source) {
  const auto [width, height] = source.size();
  const std::string mismatch =
      fmt::format("its frames are {}x{}, but camera '{}' in {} is calibrated for {}x{}", width, height, name,
                  files.rig, camera.width, camera.height);
  const auto fitted = resized(camera, source.size());
  if (!fitted) {
    throw file_error(source.name(),
                     mismatch + (resized(camera, {height, width})
                                     ? "; turn the footage by 90 degrees, or calibrate it as it stands"
                                     : "; check the order of the inputs, or calibrate at this size"));
  }
  if (width != camera.width)
    run.note(fmt::format("{}: {}, so the intrinsics are scaled", source.name().string(), mismatch));
  return *fitted;
}

}  // namespace

void require_in_step(const BodyInputs& inputs, const std::vector<double>& first_times_s,
                     const Frames& frames) {
  const FrameSource& reference = *inputs.sources.front();
  for (std::size_t view = 1; view < inputs.names.size() && reference.has_own_times(); ++view) {
    const FrameSource& source = *inputs.sources[view];
    const double drift_s =
        frames.times_s[view] - first_times_s[view] - (frames.times_s[0] - first_times_s[0]);
    if (source.has_own_times() && std::abs(drift_s) * reference.frame_rate() > 1.5) {
      throw file_error(source.name(),
                       fmt::format("its frame {} is {:.3f} s away from that of {}; their frame rates differ, "
                                   "or one has lost frames",
                                   frames.index, std::abs(drift_s), reference.name().string()));
    }
  }
}

BodyInputs open_body_inputs(JobRun& run, const BodyFiles& files, bool needs_views) {
  run.protect(files.rig);
  const Rig rig = chosen_cameras(files);
  const std::size_t count = rig.cameras.size();
  const auto require_one_each = [&](const char* option, std::size_t given) {
    if (given == count) return;
    throw file_error(
        files.rig,
        fmt::format(
            "{} cameras are in use ({}), but {} lists {}; give one for each, or choose with --cameras", count,
            fmt::join(rig.names, ", "), option, given));
  };
  require_one_each("--silhouettes", files.silhouettes.size());
  if (!files.views.empty()) require_one_each("--views", files.views.size());
  if (count < 2) throw file_error(files.rig, "one camera is in use, but finding a body takes at least two");

  std::vector<std::string> paths = files.silhouettes;
  paths.insert(paths.end(), files.views.begin(), files.views.end());
  BodyInputs inputs{rig.names, run.open(paths), {}};
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const Camera camera =
        camera_for(run, files, rig.names[i % count], rig.cameras[i % count], *inputs.sources[i]);
    if (i < count) inputs.studio.cameras.push_back(camera);
    if (i >= count && needs_views) inputs.studio.grey_cameras.push_back(camera);
  }
  if (!needs_views) inputs.sources.resize(count);
  inputs.studio.lay_out(shape_of(inputs.sources));
  return inputs;
}

}  // namespace marey
