#include "jobs/calibration/calibration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/blank_source.hpp"
#include "io/image_files.hpp"
#include "jobs/builtin/footage_files.hpp"

namespace marey::jobs {
namespace {

using Words = std::vector<std::string>;

/// What the names of a camera's images begin with, or else its video's or its folder's name.
std::string camera_name_of(const Path& input, const std::vector<Path>& images) {
  if (std::filesystem::is_directory(input)) return weakly_canonical(absolute(input / "")).filename();
  if (images.size() < 2) return input.stem();
  std::string name = images.front().stem();
  for (const Path& image : images) {
    const std::string stem = image.stem();
    name.erase(std::ranges::mismatch(name, stem).in1, name.end());
  }
  name.erase(name.find_last_not_of("0123456789") + 1);
  return name.erase(name.find_last_not_of("_- .") + 1);
}

bool are_distinct(const Words& names) {
  return std::set(names.begin(), names.end()).size() == names.size() && std::ranges::count(names, "") == 0;
}

/// The shell makes one list of left*.png and right*.png.
void require_one_series(const Words& images) {
  std::map<Path, int> counts;
  for (const Path image : images) {
    std::string pattern = image.stem();
    std::erase_if(pattern, [](char letter) { return letter >= '0' && letter <= '9'; });
    ++counts[image.parent_path() / pattern];
  }
  std::erase_if(counts, [](const auto& series) { return series.second < 3; });
  if (counts.size() < 2) return;
  throw UsageError(
      fmt::format("--views lists images like {} and like {}; quote each camera's glob, or put one camera's "
                  "images in one folder",
                  counts.begin()->first.string(), counts.rbegin()->first.string()));
}

/// Each TOML file is a rig of its own, as from calibrating the lenses one by one.
Rig read_lenses(Run& run, const Words& files) {
  const auto is_toml = [](const std::string& file) { return io::ending_of(file) == ".toml"; };
  if (!std::ranges::all_of(files, is_toml)) return open_rig(run, {.rig = files});
  Rig all;
  for (const std::string& file : files) {
    const Rig one = open_rig(run, {.rig = {file}});
    std::ranges::copy(one.names, std::back_inserter(all.names));
    std::ranges::copy(one.cameras, std::back_inserter(all.cameras));
  }
  return all;
}

/// For each view its lens: by name if all views have the name of one, else by order, or else the only one.
std::vector<std::size_t> match_lenses(const Rig& lenses, const Words& names, const std::string& file) {
  const bool by_name = are_distinct(names) && std::ranges::all_of(names, [&](const std::string& name) {
                         return std::ranges::count(lenses.names, name) == 1;
                       });
  if (!by_name && lenses.names.size() != 1 && lenses.names.size() != names.size()) {
    throw io::file_error(
        file,
        fmt::format("--lenses has {} cameras ({}), but there are {} views; give a view for each, or name "
                    "the views after their cameras",
                    lenses.names.size(), fmt::join(lenses.names, ", "), names.size()));
  }
  std::vector<std::size_t> places;
  for (const std::string& name : names) {
    places.push_back(by_name ? std::ranges::find(lenses.names, name) - lenses.names.begin()
                             : std::min(places.size(), lenses.names.size() - 1));
  }
  return places;
}

}  // namespace

CalibrationViews open_calibration_views(Run& run, const CalibrationSettings& settings,
                                        const std::vector<std::int64_t>& keypoint_frames) {
  const Words& inputs = settings.views.empty() ? settings.keypoints : settings.views;
  const Rig lenses = settings.lenses.empty() ? Rig() : read_lenses(run, settings.lenses);
  run.inputs.skips_odd_images = true;

  // One image cannot calibrate a lens, so a list of them is one camera's, from a glob without quotes.
  CalibrationViews views;
  if (settings.lenses.empty() && !settings.from_person && inputs.size() > 1 &&
      std::ranges::all_of(inputs, io::is_one_image)) {
    require_one_series(inputs);
    views.photographs = {{inputs.begin(), inputs.end()}};
    views.names = {camera_name_of(inputs.front(), views.photographs.front())};
    views.sources = run.inputs.open_series(inputs);
  } else {
    if (inputs.size() > max_views)
      throw UsageError(fmt::format("{} cameras are listed, and the limit is {}", inputs.size(), max_views));
    if (!settings.views.empty()) views.sources = run.inputs.open(inputs);
    for (const std::string& input : inputs) {
      views.photographs.push_back(settings.views.empty() ? std::vector<Path>() : io::find_images(input));
      views.names.push_back(camera_name_of(input, views.photographs.back()));
    }
  }

  Words lens_names;
  for (const std::size_t place : lenses.names.empty()
                                     ? std::vector<std::size_t>()
                                     : match_lenses(lenses, views.names, settings.lenses.front())) {
    const std::size_t view = views.lenses.size();
    if (settings.views.empty()) {
      views.sources.push_back(std::make_unique<io::BlankSource>(
          inputs[view], likely_size(lenses.cameras[place]), keypoint_frames[view], run.options.fps));
    }
    views.lenses.push_back(Intrinsics::of(camera_for(run, {.rig = settings.lenses}, lenses.names[place],
                                                     lenses.cameras[place], *views.sources[view])));
    lens_names.push_back(lenses.names[place]);
  }
  if (lenses.names.size() == 1 && views.names.size() > 1)
    run.listener.note("--lenses has one camera, so all views are taken to have that lens");
  if (!lens_names.empty() && are_distinct(lens_names)) views.names = lens_names;
  if (are_distinct(views.names)) return views;
  for (std::size_t i = 0; i < views.names.size(); ++i) views.names[i] = fmt::format("cam{:02}", i + 1);
  return views;
}

std::string describe_lag(double frames) {
  if (std::abs(frames) < 0.25) return "";
  return fmt::format("; a lag of {:.1f} frames", frames);
}

}  // namespace marey::jobs
