#include <fmt/format.h>

#include <charconv>
#include <climits>
#include <cmath>

#include "io/text.hpp"
#include "jobs/report.hpp"
#include "jobs/run_options.hpp"

namespace marey::jobs {

Parameters RunOptions::parameters() {
  using namespace option;
  constexpr auto optional = Parameter::Role::optional_file;
  constexpr unsigned of_placement = Parameter::placement | Parameter::keeps_results;
  const auto codec = [](const char* name, io::CodecChoice& target, const char* help) {
    Parameter parameter = choice(name, target, {"auto", "software", "hardware"}, help);
    parameter.role = optional;
    return parameter.with(Parameter::keeps_results);
  };
  return {
      text("device", devices, optional, "DEVICE",
           "auto, all, none, or an index or part of a name from `marey devices`; may repeat")
          .with(of_placement),
      choice("placement", placement, {"auto", "dop", "host", "device"}, "where tasks run").with(of_placement),
      text("pin", pins, optional, "TASK=host|device|split", "put one task there, whatever the placement")
          .with(of_placement),
      plain("no-overlap", no_overlap, "read, transfer and compute one frame at a time, to compare")
          .with(of_placement),
      number("threads", threads, 0, 4096, "", "host threads; 0 is one for each core").with(of_placement),
      codec("decoder", decoder, "what decodes video; auto takes the one that makes the job faster")
          .with(Parameter::picks_frames),
      text("frames", frames, optional, "A:B", "frames A up to but not including B; either may be left out")
          .with(Parameter::frame_range | Parameter::picks_frames | Parameter::per_input),
      plain("live", live, "take frames at their own times, and drop those that the job is too slow for")
          .with(Parameter::picks_frames),
      number("fps", fps, 0.001, 1e6, "per second", "the frame rate of images and of keypoint files"),
      text("value-range", value_range, optional, "BLACK:WHITE",
           "the values of deep images that become grey levels 0 and 255; found if not given")
          .with(Parameter::value_range),
      number("seed", seed, 0, INT_MAX, "", "for everything that draws at random").in_group("Other"),
      plain("overwrite", overwrite,
            "remove an earlier run's numbered files even if they are of other frames or another job")
          .with(Parameter::output | Parameter::keeps_results),
      output("overlay", overlay, "F.mp4", "write a video with the results drawn on it"),
      codec("encoder", encoder, "what encodes video; auto takes the hardware, if any, for a long clip")
          .with(Parameter::output),
      output("trace", trace, "F.json", "write a timeline for Perfetto").with(Parameter::diagnostic),
      output("report", report, "F.json", "write each task's place, time and reason")
          .with(Parameter::diagnostic),
  };
}

int RunOptions::cores() const {
  return threads > 0 ? threads : static_cast<int>(std::thread::hardware_concurrency());
}

io::CodecChoice RunOptions::allowed(io::CodecChoice asked) const {
  const bool keeps_to_host = std::ranges::count(devices, "none") > 0;
  return asked == io::CodecChoice::automatic && keeps_to_host ? io::CodecChoice::software : asked;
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
  engine.allows_unused_pins = true;  // `Run::compile` checks them against the job's main graph.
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

std::string device_word(const DeviceInfo& device, const std::vector<DeviceInfo>& all) {
  const auto namesakes = std::ranges::count_if(all, [&](const DeviceInfo& other) {
    return io::lower_case(other.name).find(io::lower_case(device.name)) != std::string::npos;
  });
  return namesakes == 1 ? device.name : std::to_string(device.index);
}

}  // namespace marey::jobs
