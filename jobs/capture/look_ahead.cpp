#include "jobs/capture/look_ahead.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/multiview/view_check.hpp"

namespace marey::capture {
namespace {

constexpr std::size_t max_window_bytes = 256 << 20;

/// The part of `range` that all cameras have at their present lags.
io::FrameRange common_range(const io::Footage& footage, io::FrameRange range) {
  return {std::max(range.begin, footage.first_frame()), range.end};
}

}  // namespace

LookAhead::LookAhead(const Engine& engine, const io::Footage& footage, std::function<void()> between_frames)
    : engine_(engine),
      footage_(footage),
      between_frames_(std::move(between_frames)),
      packer_(engine, footage.setup().cameras) {
  if (!footage.extracts_silhouettes()) return;
  Graph graph;
  silhouettes_ = footage.add_inputs(graph).silhouettes;
  extraction_.emplace(engine.compile(graph, {silhouettes_}));
}

multiview::StoredFrame LookAhead::store(const io::Frames& frames) {
  const auto result = extraction_ ? std::optional(footage_.submit(*extraction_, frames)) : std::nullopt;
  const GreySet::ConstView images = result ? result->get(silhouettes_) : frames.grey.view();
  std::vector<GreyImage::ConstView> views;
  for (int view = 0; view < packer_.shape().count(); ++view) views.push_back(images[view]);
  return packer_.pack(frames.index, frames.time_s, views);
}

FrameWindow LookAhead::read(io::FrameRange range, int max_frames) {
  FrameWindow window{.end = range.begin};
  std::size_t bytes = 0;
  const auto feed = footage_.feed(engine_, range);
  while (std::ssize(window.frames) < max_frames && bytes < max_window_bytes) {
    between_frames_();
    std::optional<io::Frames> frames;
    try {
      frames = feed->next();
    } catch (const Error&) {
      window.broke_off = std::current_exception();
    }
    window.is_last = !frames;
    window.ended_early = feed->ended_early();
    if (!frames) break;

    multiview::StoredFrame stored = store(*frames);
    if (!frames->is_lost && stored.shows_something()) {
      for (const auto& runs : stored.packed) bytes += runs.size();
      window.frames.push_back(std::move(stored));
    } else if (window.frames.empty()) {
      window.skipped.push_back({stored.frame, stored.time_s});
    } else {
      break;
    }
    ++window.end;
  }
  return window;
}

FrameWindow read_checked_window(LookAhead& look_ahead, io::Footage& footage, io::FrameRange range,
                                int max_frames, bool finds_lags) {
  FrameWindow window = look_ahead.read(common_range(footage, range), max_frames);
  if (window.frames.empty()) return window;
  const multiview::ViewCheck check = multiview::check_views(window.frames, look_ahead.packer().cameras());
  if (check.swapped) {
    const auto [a, b] = *check.swapped;
    throw multiview::ViewsDisagree(
        fmt::format("{} and {} fit cameras '{}' and '{}' far better the other way round; check their order",
                    footage.source(a).name().string(), footage.source(b).name().string(), footage.names()[a],
                    footage.names()[b]));
  }
  if (!finds_lags || !check.has_lag()) return window;
  footage.add_lags(check.lags);
  return look_ahead.read(common_range(footage, range), max_frames);
}

std::optional<body::InitialTrack> start_synchronised(body::Initialiser& initialiser, LookAhead& look_ahead,
                                                     io::Footage& footage, FrameWindow& window,
                                                     io::FrameRange range, int max_frames) {
  auto track = initialiser.start(window.frames);
  if (!track) return track;
  const std::vector<int> lags = initialiser.remaining_lags(*track, window.frames);
  if (std::ranges::count(lags, 0) == std::ssize(lags)) return track;

  footage.add_lags(lags);
  initialiser.forget_subject();
  window = look_ahead.read(common_range(footage, range), max_frames);
  return initialiser.start(window.frames);
}

std::string describe_lags(const io::Footage& footage) {
  // Less than this is not worth a word, and may be noise.
  constexpr double min_lag = 0.5;
  const std::vector<double>& lags = footage.lags();
  const auto usual = std::ranges::max_element(lags, {}, [&](double lag) {
    return std::ranges::count_if(lags, [&](double other) { return std::abs(other - lag) < min_lag; });
  });
  std::vector<std::string> parts;
  for (std::size_t view = 0; view < lags.size(); ++view) {
    const double lag = std::round(10 * (lags[view] - *usual)) / 10;
    if (std::abs(lags[view] - *usual) < min_lag) continue;
    parts.push_back(
        fmt::format("camera '{}' has a lag of {:g} frame{}: it shows each moment that much {} than '{}'",
                    footage.names()[view], lag, std::abs(lag) == 1 ? "" : "s", lag > 0 ? "later" : "earlier",
                    footage.names()[usual - lags.begin()]));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace marey::capture
