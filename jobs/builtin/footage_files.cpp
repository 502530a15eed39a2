#include "jobs/builtin/footage_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "io/blank_source.hpp"
#include "io/image_files.hpp"
#include "io/multiview/backgrounds.hpp"
#include "io/multiview/camera_fit.hpp"
#include "io/rigs/rig_file.hpp"
#include "io/tensor_source.hpp"
#include "io/text.hpp"
#include "marey/parallel.hpp"

namespace marey::jobs {
namespace {

using Words = std::vector<std::string>;

constexpr int max_lag = 100000;

/// So that a long empty take costs no more than a short one.
constexpr std::int64_t background_frames = 45;

/// The images that a list names, if it is one folder or glob, or else all single images.
std::vector<Path> stills_in(const Words& inputs) {
  std::vector<Path> stills;
  for (const std::string& input : inputs) {
    const auto images = io::find_images(input);
    if (inputs.size() > 1 && images != std::vector<Path>{input}) return {};
    stills.insert(stills.end(), images.begin(), images.end());
  }
  return stills;
}

/// Of these cameras, those that exactly one of the stills is named after, and that still.
std::pair<Words, Words> match_by_name(const Words& cameras, const std::vector<Path>& stills) {
  std::pair<Words, Words> matched;
  for (const std::string& camera : cameras) {
    const auto is_its = [&](const Path& still) {
      const Path stem = io::decode_text(still.stem().native());
      return stem == camera || (Path(camera).has_extension() && stem == Path(camera).stem());
    };
    if (std::ranges::count_if(stills, is_its) != 1) continue;
    matched.first.push_back(camera);
    matched.second.push_back(*std::ranges::find_if(stills, is_its));
  }
  return matched;
}

Words names_in_use(const FootageFiles& files, const Rig& rig) {
  Words chosen;
  std::ranges::transform(files.cameras, std::back_inserter(chosen), io::decode_text);
  for (const std::string& name : chosen) {
    if (std::ranges::count(chosen, name) > 1)
      throw UsageError(fmt::format("--cameras names '{}' twice", name));
    if (std::ranges::count(rig.names, name) == 0)
      throw io::file_error(files.rig_name(),
                           fmt::format("it has no camera '{}', only {}", name, fmt::join(rig.names, ", ")));
  }
  if (!chosen.empty()) return chosen;
  const auto stills = stills_in(files.silhouettes.empty() ? files.views : files.silhouettes);
  const Words named = match_by_name(rig.names, stills).first;
  return !stills.empty() && named.size() == stills.size() ? named : rig.names;
}

/// Where a rig stores no image size, the principal point still tells it roughly.
Camera with_size_of(const io::FrameSource& source, Camera camera, const std::string& described) {
  const auto [width, height] = source.size();
  const auto is_central = [](float centre, int side) {
    return std::abs(centre / static_cast<float>(side) - 0.5F) < 0.2F;
  };
  if (!is_central(camera.cx, width) || !is_central(camera.cy, height)) {
    throw io::file_error(
        source.name(),
        fmt::format("{} has its centre at ({:.0f}, {:.0f}), so it is calibrated for another size; "
                    "give the footage at that size, or turned as it was then",
                    described, camera.cx, camera.cy));
  }
  camera.width = width;
  camera.height = height;
  return camera;
}

std::vector<BackgroundPixel> learn_backgrounds(Run& run, const io::Sources& empty, const io::Sources& views,
                                               std::int64_t span) {
  const ImageSetShape shape = io::shape_of(views);
  for (int view = 0; view < shape.count(); ++view) {
    const Size own = empty[view]->size(), wanted = shape.size_of(view);
    if (own == wanted) continue;
    throw io::file_error(
        empty[view]->name(),
        fmt::format("this background is {}x{}, but the frames of {} are "
                    "{}x{}; record both alike, and check their order",
                    own.width, own.height, views[view]->name().string(), wanted.width, wanted.height));
  }
  std::vector<BackgroundPixel> pixels(shape.pixels());
  const BackgroundSet::View backgrounds{pixels.data(), shape};
  run.engine().execute([&] {
    parallel_for(shape.count(), 1, [&](int begin, int end) {
      for (int view = begin; view < end; ++view) io::learn_background(*empty[view], span, backgrounds[view]);
    });
  });
  return pixels;
}

std::vector<double> parse_lags(const Words& words, std::size_t cameras) {
  if (words.size() != cameras)
    throw UsageError(fmt::format("--lags lists {}, but {} cameras are in use", words.size(), cameras));
  std::vector<double> lags(cameras);
  for (std::size_t i = 0; i < cameras; ++i)
    option::number("lags", lags[i], -max_lag, max_lag, "", "").assign({words[i]});
  return lags;
}

io::Recordings blank_views(const Run& run, std::vector<Camera> cameras, const std::vector<BlankView>& views) {
  io::Sources sources;
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    Camera& camera = cameras[i];
    const auto [width, height] = likely_size(camera);
    std::tie(camera.width, camera.height) = std::pair(width, height);
    sources.push_back(std::make_unique<io::BlankSource>(views[i].name, Size{camera.width, camera.height},
                                                        views[i].frames, run.options.fps));
  }
  return {std::move(sources), std::move(cameras)};
}

void note_other_rates(const Run& run, const io::Footage& footage) {
  const io::FrameSource& first = footage.source(0);
  for (int view = 1; view < std::ssize(footage.names()) && first.has_own_times(); ++view) {
    const io::FrameSource& other = footage.source(view);
    if (!other.has_own_times() || std::abs(other.frame_rate() / first.frame_rate() - 1) < 5e-4) continue;
    run.listener.note(
        fmt::format("{} has {:.5g} frames a second and {} has {:.5g}, so their frames are paired by time",
                    other.name().string(), other.frame_rate(), first.name().string(), first.frame_rate()));
  }
}

}  // namespace

Parameters FootageFiles::parameters() {
  constexpr auto optional = Parameter::Role::optional_file;
  return {option::file("views", views, optional, "INPUT...", "each camera's footage, in the rig's order"),
          option::file("backgrounds", backgrounds, optional, "INPUT...",
                       "each view's empty scene, as a video or a still"),
          option::file("silhouettes", silhouettes, optional, "INPUT...",
                       "white on black, in place of --backgrounds"),
          option::text("cameras", cameras, optional, "NAME...", "use only these cameras, in this order"),
          option::text("lags", lags, optional, "N...",
                       "by how many frames each camera shows a moment later; found if not given")
              .with(Parameter::numbers)};
}

Rig open_rig(Run& run, const FootageFiles& files) {
  const std::vector<Path> paths(files.rig.begin(), files.rig.end());
  for (const Path& path : io::rig_files(paths)) run.files.protect(path);
  Rig rig = read_rig(paths);
  if (rig.format.starts_with("COLMAP"))
    run.inputs.ignores_exif = true;  // Its cameras are those of the stored pixels.
  return rig;
}

Rig cameras_in_use(const FootageFiles& files, const Rig& rig) {
  Rig chosen{names_in_use(files, rig), {}, rig.format};
  for (const std::string& name : chosen.names)
    chosen.cameras.push_back(rig.cameras[std::ranges::find(rig.names, name) - rig.names.begin()]);
  return chosen;
}

Words inputs_for(const FootageFiles& files, const Words& cameras, const char* option, const Words& given) {
  if (const Words named = match_by_name(cameras, stills_in(given)).second; named.size() == cameras.size())
    return named;
  if (given.size() == cameras.size()) return given;
  for (const std::string& input : given) {
    if (!io::names_tensor(input) && io::find_images(input).empty()) io::require_readable(input);
  }
  throw wrong_count(files, cameras, option, given.size());
}

Error wrong_count(const FootageFiles& files, const Words& cameras, const char* option, std::size_t given) {
  const auto shown = std::span(cameras).first(std::min<std::size_t>(cameras.size(), max_views));
  return io::file_error(
      files.rig_name(),
      fmt::format(
          "{} cameras are in use ({}{}), but {} lists {}; give one for each, or choose with --cameras",
          cameras.size(), fmt::join(shown, ", "), shown.size() < cameras.size() ? ", ..." : "", option,
          given));
}

void require_few_cameras(const FootageFiles& files, std::size_t count) {
  if (count <= max_views) return;
  throw io::file_error(
      files.rig_name(),
      fmt::format("{} cameras are in use, and the limit is {}; choose with --cameras", count, max_views));
}

Size likely_size(const Camera& camera) {
  const auto side_for = [](float centre) {
    return static_cast<int>(std::clamp(2 * centre + 1, 2.0F, float{max_image_side}));
  };
  return camera.width > 0 ? Size{camera.width, camera.height}
                          : Size{side_for(camera.cx), side_for(camera.cy)};
}

std::vector<std::unique_ptr<io::KeypointFiles>> open_keypoint_files(Run& run, const Words& inputs) {
  std::vector<std::unique_ptr<io::KeypointFiles>> files;
  for (const std::string& input : inputs) {
    for (const Path& path : files.emplace_back(io::open_keypoints(input))->paths()) run.files.protect(path);
  }
  return files;
}

std::vector<std::unique_ptr<io::KeypointFiles>> open_keypoint_files(Run& run, const FootageFiles& files,
                                                                    const Words& inputs) {
  if (inputs.empty()) return {};
  const Words cameras = cameras_in_use(files, open_rig(run, files)).names;
  require_few_cameras(files, cameras.size());
  if (inputs.size() != cameras.size()) throw wrong_count(files, cameras, "--keypoints", inputs.size());
  return open_keypoint_files(run, inputs);
}

std::vector<BlankView> blank_views_for(const Words& inputs,
                                       const std::vector<std::unique_ptr<io::KeypointFiles>>& files) {
  std::vector<BlankView> views;
  for (std::size_t view = 0; view < files.size(); ++view)
    views.push_back({inputs[view], files[view]->frame_count()});
  return views;
}

Camera camera_for(const Run& run, const FootageFiles& files, const std::string& name, const Camera& camera,
                  const io::FrameSource& source) {
  const auto [width, height] = source.size();
  const std::string described =
      fmt::format("its frames are {}x{}, but camera '{}' in {}", width, height, name, files.rig_name());
  if (camera.width == 0) return with_size_of(source, camera, described);
  const std::string mismatch =
      fmt::format("{} is calibrated for {}x{}", described, camera.width, camera.height);
  if (source.size() == Size{camera.width, camera.height}) return camera;
  const auto fitted = io::fit_camera(camera, source);
  if (!fitted) {
    throw io::file_error(source.name(),
                         mismatch + (io::may_fit(camera, {height, width})
                                         ? "; turn the footage by 90 degrees, or calibrate it as it stands"
                                         : "; check the order of the inputs, or calibrate at this size"));
  }
  run.listener.warn(fmt::format("{}: {}, so {}", source.name().string(), mismatch, fitted->assumption));
  return fitted->camera;
}

Camera camera_of(Run& run, const FootageFiles& files, const io::FrameSource& source) {
  const Rig rig = cameras_in_use(files, open_rig(run, files));
  if (rig.names.size() > 1) {
    throw UsageError(fmt::format("{} has {} cameras, such as '{}'; name this one with --cameras",
                                 files.rig_name(), rig.names.size(), rig.names.front()));
  }
  return camera_for(run, files, rig.names.front(), rig.cameras.front(), source);
}

io::Footage open_footage(Run& run, const FootageFiles& files, FootageNeeds needs) {
  const bool extracts = files.silhouettes.empty() && !(needs.has_keypoints && files.backgrounds.empty());
  if (extracts && (files.views.empty() || (files.backgrounds.empty() && !needs.may_use_median)))
    throw UsageError("give --views with --backgrounds (each camera's empty scene), or --silhouettes");
  if (!extracts && !files.backgrounds.empty())
    throw UsageError("give either --backgrounds or --silhouettes, not both");

  const Rig whole = open_rig(run, files);
  const Rig rig = cameras_in_use(files, whole);
  const Words& names = rig.names;
  io::Footage::Parts parts{names, whole.cameras};
  const auto open = [&](const char* option, const Words& given) {
    const Words inputs = inputs_for(files, names, option, given);
    require_few_cameras(files, names.size());
    return run.inputs.open(inputs);
  };
  const auto record = [&](const char* option, const Words& given) {
    io::Recordings recordings{open(option, given)};
    for (std::size_t i = 0; i < names.size(); ++i)
      recordings.cameras.push_back(camera_for(run, files, names[i], rig.cameras[i], *recordings.sources[i]));
    return recordings;
  };
  if (!files.silhouettes.empty()) parts.silhouettes = record("--silhouettes", files.silhouettes);
  if (!files.views.empty()) parts.views = record("--views", files.views);
  if (!extracts && !needs.greys && !needs.has_keypoints) parts.views = {};
  if (files.views.empty() && files.silhouettes.empty())
    parts.views = blank_views(run, rig.cameras, needs.blank_views);
  const auto lags =
      files.lags.empty() ? std::vector<double>(names.size()) : parse_lags(files.lags, names.size());
  if (extracts) {
    parts.backgrounds =
        files.backgrounds.empty()
            ? learn_backgrounds(run, open("--views", files.views), parts.views.sources, io::FrameRange().end)
            : learn_backgrounds(run, open("--backgrounds", files.backgrounds), parts.views.sources,
                                background_frames);
  }

  io::Footage footage(std::move(parts));
  footage.add_lags(lags);
  note_other_rates(run, footage);
  return footage;
}

void show_footage(Definition& job, const FootageFiles& files, const io::Footage& footage) {
  job.footage = &footage;
  job.lead = &footage.source(0);
  job.rate = job.lead->frame_rate();
  job.open_pictures = [&run = job.run, &footage, files] {
    if (files.views.empty() && files.silhouettes.empty()) {
      std::vector<BlankView> views;
      for (int view = 0; view < std::ssize(footage.names()); ++view)
        views.push_back({footage.source(view).name(), footage.source(view).expected_frames().value()});
      return blank_views(run, footage.setup().cameras, views).sources;
    }
    return run.inputs.open(
        inputs_for(files, footage.names(), "--views", files.views.empty() ? files.silhouettes : files.views));
  };
}

std::shared_ptr<const Room> room_of(const io::Footage& footage, float metres_per_unit,
                                    const body::Ground& ground) {
  Room room{footage.names(), footage.setup().cameras, ground};
  scale_world(room.cameras, metres_per_unit);
  return std::make_shared<const Room>(std::move(room));
}

}  // namespace marey::jobs
