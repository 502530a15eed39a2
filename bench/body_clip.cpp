#include "bench/body_clip.hpp"
#include "io/video_output.hpp"

#include <fmt/format.h>

#include <future>
#include <random>
#include <regex>

namespace marey::bench {
namespace {

std::vector<std::string> entries_like(const Path& folder, const char* pattern) {
  const std::regex wanted(pattern);
  std::vector<std::string> entries;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (std::regex_match(entry.path().filename().string(), wanted)) entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

}  // namespace

jobs::FootageFiles colour_files(const Path& folder) {
  return {{folder / "calibration.toml"},
          entries_like(folder, R"(cam\d+\.(mp4|mov))"),
          entries_like(folder, "background.*")};
}

jobs::FootageFiles silhouette_files(const Path& folder) {
  return {.rig = {folder / "calibration.toml"},
          .views = colour_files(folder).views,
          .silhouettes = entries_like(folder, R"((cam|FG)\d|mask.*)")};
}

void as_job(const EngineOptions& runner, const std::function<void(jobs::Run&)>& work) {
  struct Listener final : jobs::JobListener {
    std::shared_ptr<Observer> watching;
    [[nodiscard]] std::shared_ptr<Observer> observer() const override { return watching; }
  } listener;
  listener.watching = runner.observer;
  jobs::Run run({.devices = runner.devices, .threads = runner.threads}, listener);
  work(run);
}

body::TrackerOptions default_tracker(const Engine& engine) {
  return {.search = body::suits_large_batches(engine) ? BodySearch::crossover : BodySearch::limbs};
}

EditedClip::EditedClip(const Path& original, const Cut& cut, double rate_factor)
    : folder_(std::filesystem::temp_directory_path() /
              fmt::format("marey-bench-{:08x}", std::random_device{}())),
      files_(colour_files(original)) {
  constexpr int all_but_lossless = 8;
  const auto edit = [&](std::size_t view) {
    const auto source = io::open_source(files_.views[view]);
    const auto empty = io::open_source(files_.backgrounds[view]);
    const double rate = rate_factor * source->frame_rate();
    files_.views[view] = folder_ / source->name().filename();
    io::VideoOutput video(files_.views[view], {source->size(), rate, 1, all_but_lossless});

    // Each frame is decoded once, since stepping back through a video is slow.
    std::map<std::optional<int>, std::vector<Bgr>> decoded;
    for (std::size_t frame = 0; frame < cut.size(); ++frame) {
      std::vector<Bgr>& pixels = decoded[cut[frame]];
      if (pixels.empty()) {
        pixels.resize(source->size().area() + block_slack);
        io::FrameSource& from = cut[frame] ? *source : *empty;
        from.seek(cut[frame].value_or(0));
        from.read({}, {pixels.data(), source->size()}).value();
      }
      video.write({pixels.data(), source->size()}, static_cast<double>(frame) / rate);
    }
    video.close();
    video.publish();
  };
  std::vector<std::future<void>> edits(files_.views.size());
  for (std::size_t view = 0; view < edits.size(); ++view)
    edits[view] = std::async(std::launch::async, edit, view);
  for (auto& one : edits) one.get();
}

EditedClip::~EditedClip() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace marey::bench
