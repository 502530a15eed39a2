#include <fmt/core.h>

#include <charconv>
#include <climits>
#include <cmath>

#include "io/text.hpp"
#include "jobs/job_run.hpp"
#include "jobs/report.hpp"

namespace marey {

Parameters RunOptions::parameters() {
  constexpr auto optional = Parameter::Role::optional_file;
  return {
      phrase("device", devices, optional, "DEVICE",
             "auto, all, none, or an index or part of a name from `marey devices`; may repeat"),
      choice("placement", placement, {"auto", "dop", "host", "device"}, "where tasks run"),
      phrase("pin", pins, optional, "TASK=host|device|split", "put one task there, whatever the placement"),
      bound("no-overlap", no_overlap, "read, transfer and compute one frame at a time, to compare"),
      number("threads", threads, 0, 4096, "", "host threads; 0 is one for each core"),
      phrase("frames", frames, optional, "A:B", "frames A up to but not including B; either may be left out"),
      bound("live", live, "take frames at their own times, and drop those that the job is too slow for"),
      number("fps", fps, 0.001, 1e6, "per second", "the frame rate of image files"),
      phrase("value-range", value_range, optional, "BLACK:WHITE",
             "the values of deep images that become grey levels 0 and 255; found if not given"),
      number("seed", seed, 0, INT_MAX, "", "for everything that draws at random"),
      for_output(
          bound("overwrite", overwrite,
                "remove an earlier run's numbered files even if they are of other frames or another job")),
      output("overlay", overlay, optional, "F.mp4", "write a video with the results drawn on it"),
      output("trace", trace, optional, "F.json", "write a timeline for Perfetto"),
      output("report", report, optional, "F.json", "write each task's place, time and reason"),
  };
}

io::FrameRange RunOptions::range() const {
  io::FrameRange range{.is_live = live};
  if (frames.empty()) return range;
  const auto parse = [](std::string_view part, std::int64_t& number) {
    if (part.empty()) return true;
    const auto [stop, error] = std::from_chars(part.begin(), part.end(), number);
    return error == std::errc{} && stop == part.end() && number >= 0 && number < std::int64_t{1} << 48;
  };
  const std::string_view whole = frames;
  const std::size_t colon = whole.find(':');
  if (colon == std::string::npos || !parse(whole.substr(0, colon), range.begin) ||
      !parse(whole.substr(colon + 1), range.end) || range.begin >= range.end) {
    throw UsageError(fmt::format("frames is '{}', but must be A:B with A below B, such as 100:200", frames));
  }
  return range;
}

std::optional<io::ValueRange> RunOptions::given_value_range() const {
  if (value_range.empty()) return std::nullopt;
  const std::vector<std::string> ends = io::split_cells(value_range, ':');
  const io::ValueRange range{io::parse_number(ends.front(), true).value_or(NAN),
                             io::parse_number(ends.back(), true).value_or(NAN)};
  if (ends.size() == 2 && range.span() > 0 && std::isfinite(range.span())) return range;
  throw UsageError(fmt::format(
      "value-range is '{}', but must be BLACK:WHITE with BLACK below WHITE, such as 0:4095", value_range));
}

EngineOptions RunOptions::engine_options() const {
  EngineOptions engine{.placement = placement, .overlap = !no_overlap, .threads = threads};
  engine.allows_unused_pins = true;  // `JobRun::compile` checks them against the job's main graph.
  if (!devices.empty()) engine.devices = devices;
  for (const std::string& pin : pins) {
    const std::size_t equals = pin.rfind('=');
    const auto* const place =
        std::ranges::find(place_names, equals == std::string::npos ? "" : pin.substr(equals + 1));
    if (place == place_names.end())
      throw UsageError("pin is '" + pin + "', but must be TASK=host, TASK=device or TASK=split");
    engine.pins[pin.substr(0, equals)] = static_cast<Place>(place - place_names.begin());
  }
  return engine;
}

}  // namespace marey
