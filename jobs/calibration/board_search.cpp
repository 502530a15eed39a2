#include "jobs/calibration/board_search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/calibrate/board_finder.hpp"
#include "engine/opencv_views.hpp"
#include "marey/parallel.hpp"
#include "marey/parameter.hpp"

namespace marey::jobs {
namespace {

/// A lens needs no more than the first. Lags need the board's path, and so some sightings a second.
constexpr int usual_samples = 150, max_rig_samples = 1500;
constexpr double rig_samples_per_second = 7;

/// Frames that each camera reads before they are all searched.
constexpr int batch_frames = 4;

/// A raw stream declares no length, and must be read through.
std::int64_t count_frames(const Run& run, io::FrameSource& source) {
  if (const auto declared = source.expected_frames()) return *declared;
  std::int64_t count = 0;
  for (source.seek(0); source.read({}, {}); ++count) run.stop_if_asked();
  return count;
}

bool have_own_times(const CalibrationViews& views) {
  return std::ranges::all_of(views.sources, [](const auto& source) { return source->has_own_times(); });
}

/// One camera's way through its frames.
struct ViewSearch {
  struct Picture {
    Buffer<GreyImage> grey;
    std::int64_t frame;
    double time_s;
    calibration::FoundBoard found{};
  };

  io::FrameSource& source;
  std::int64_t next, end;
  std::int64_t stride = 1;
  std::optional<calibration::CharucoStyle> style{};
  std::vector<Picture> batch{};
  std::vector<std::int64_t> misses{};

  [[nodiscard]] std::int64_t samples_left() const {
    return std::max<std::int64_t>(end - next + stride - 1, 0) / stride;
  }

  void read_batch(const Engine& engine) {
    batch.clear();
    for (int i = 0; i < batch_frames && next < end; ++i, next += stride) {
      const auto grey = engine.allocate<GreyImage>(source.size());
      source.seek(next);
      const std::optional<double> time_s = source.read(grey.view(), {});
      if (!time_s) end = next;
      if (time_s && !source.was_lost()) batch.push_back({grey, next, *time_s});
    }
  }
};

/// All cameras are looked at equally often.
std::vector<ViewSearch> plan_search(const Run& run, const CalibrationSettings& settings,
                                    const CalibrationViews& views) {
  const io::FrameRange range = run.options.range();
  std::vector<ViewSearch> searches;
  double length_s = 0;
  for (const auto& source : views.sources) {
    const std::int64_t end = std::min(count_frames(run, *source), range.end);
    if (end <= range.begin)
      throw io::file_error(source->name(), fmt::format("it ends before frame {}", range.begin));
    length_s = std::max(length_s, static_cast<double>(end - range.begin) / rate_of(views, searches.size()));
    searches.push_back({*source, range.begin, end});
  }
  const bool is_rig = searches.size() > 1 && !settings.only_lenses;
  const double samples =
      settings.samples > 0 ? settings.samples
      : is_rig ? std::clamp<double>(rig_samples_per_second * length_s, usual_samples, max_rig_samples)
               : usual_samples;
  const double interval_s = std::ceil(length_s * rate_of(views, 0) / samples - 1e-6) / rate_of(views, 0);
  for (std::size_t view = 0; view < searches.size(); ++view)
    searches[view].stride = std::max(std::llround(interval_s * rate_of(views, view)), 1LL);
  return searches;
}

void search_batches(const Engine& engine, const calibration::Board& board,
                    std::vector<ViewSearch>& searches) {
  engine.execute([&] {
    parallel_for(static_cast<int>(searches.size()), 1, [&](int first, int last) {
      for (ViewSearch& search : std::span(searches).subspan(first, last - first)) {
        search.read_batch(engine);
        parallel_for(static_cast<int>(search.batch.size()), 1, [&](int begin, int end) {
          for (ViewSearch::Picture& picture : std::span(search.batch).subspan(begin, end - begin))
            picture.found = calibration::find_board(board, as_mat(picture.grey.view()), search.style);
        });
      }
    });
  });
}

}  // namespace

calibration::Board board_of(const CalibrationSettings& settings) {
  const std::string& text = settings.board;
  if (text.empty()) throw UsageError("give --board, such as 9x6, or else --from-person with --height");
  const std::size_t cross = io::lower_case(text).find('x');
  if (cross == std::string::npos)
    throw UsageError(
        fmt::format("board is '{}', but must be its inner corners across and down, such as 9x6", text));
  Size corners;
  option::number("board", corners.width, 3, 64, "", "").assign({text.substr(0, cross)});
  option::number("board", corners.height, 3, 64, "", "").assign({text.substr(cross + 1)});
  return {corners, settings.square_m > 0 ? settings.square_m : 1};
}

double rate_of(const CalibrationViews& views, std::size_t view) {
  return views.sources[have_own_times(views) ? view : 0]->frame_rate();
}

std::vector<calibration::BoardCamera> search_for_board(Run& run, const CalibrationSettings& settings,
                                                       const CalibrationViews& views) {
  const calibration::Board board = board_of(settings);
  std::vector<ViewSearch> searches = plan_search(run, settings, views);
  std::vector<calibration::BoardCamera> cameras;
  for (std::size_t view = 0; view < searches.size(); ++view)
    cameras.push_back({views.names[view], static_cast<double>(searches[view].stride) / rate_of(views, view)});

  const auto samples_left = [&] {
    std::int64_t sum = 0;
    for (const ViewSearch& search : searches) sum += search.samples_left();
    return sum;
  };
  for (const std::int64_t total = samples_left(); samples_left() > 0;) {
    run.stop_if_asked();
    search_batches(run.engine(), board, searches);
    for (std::size_t view = 0; view < searches.size(); ++view) {
      for (auto& [grey, frame, time_s, found] : searches[view].batch) {
        if (found.sighting.corners.empty()) {
          searches[view].misses.push_back(frame);
          continue;
        }
        found.sighting.frame = frame;
        found.sighting.time_s =
            have_own_times(views) ? time_s : static_cast<double>(frame) / rate_of(views, view);
        cameras[view].sightings.push_back(found.sighting);
        for (ViewSearch& other : searches) other.style = other.style ? other.style : found.style;
      }
    }
    run.listener.progress(total - samples_left(), total);
  }

  for (std::size_t view = 0; view < searches.size(); ++view) {
    if (cameras[view].sightings.empty()) {
      throw io::file_error(
          views.sources[view]->name(),
          fmt::format(
              "no frame shows a whole chessboard of {} inner corners, or part of such a "
              "ChArUco board; count where four squares meet, which is one less than the "
              "squares each way, and see that the squares are 10 pixels or more each way in the picture",
              settings.board));
    }
    if (!views.photographs[view].empty() && !searches[view].misses.empty())
      run.listener.note(
          fmt::format("no board is found in {}", describe_frames(views, view, searches[view].misses)));
  }
  return cameras;
}

std::string describe_frames(const CalibrationViews& views, std::size_t view,
                            std::vector<std::int64_t> frames) {
  constexpr std::size_t max_listed = 8;
  const std::vector<Path>& files = views.photographs[view];
  const bool has_files = std::ssize(files) == views.sources[view]->expected_frames();
  std::ranges::sort(frames);
  std::vector<std::string> names;
  for (const std::int64_t frame : std::span(frames).first(std::min(frames.size(), max_listed)))
    names.push_back(has_files ? files[frame].string() : std::to_string(frame));
  const std::string list =
      fmt::format("{}{}", fmt::join(names, ", "),
                  frames.size() > max_listed ? fmt::format(" and {} more", frames.size() - max_listed) : "");
  return has_files ? list
                   : fmt::format("frame{} {} of '{}'", frames.size() > 1 ? "s" : "", list, views.names[view]);
}

}  // namespace marey::jobs
