#pragma once

#include "io/frame_feed.hpp"
#include "marey/parameter.hpp"
#include "marey/tensor.hpp"

namespace marey::jobs {

/// Who takes a run's results. A run into memory writes the files that are named, too.
enum class Destination { files, memory, viewer };

/// The options that all jobs share.
struct RunOptions {
  std::vector<std::string> devices;
  Placement placement = Placement::automatic;
  std::vector<std::string> pins;
  bool no_overlap = false;
  int threads = 0;
  io::CodecChoice decoder = io::CodecChoice::automatic;
  io::CodecChoice encoder = io::CodecChoice::automatic;
  std::string frames;
  bool live = false;
  double fps = io::SourceOptions{}.image_fps;
  std::string value_range;
  int seed = 0;
  bool overwrite = false;
  std::string config;  ///< The settings file that the caller has applied.
  std::string overlay;
  std::string trace;
  std::string report;
  std::map<std::string, Tensor> tensors;  ///< Inputs in memory, by the names that stand for them.
  Destination destination = Destination::files;
  bool is_excerpt = false;  ///< `frames` stands for the whole input, so the device is chosen as for that.

  Parameters parameters();

  /// These throw a UsageError for words that they cannot read.
  [[nodiscard]] io::FrameRange range() const;
  [[nodiscard]] std::optional<io::ValueRange> given_value_range() const;
  [[nodiscard]] EngineOptions engine_options() const;

  [[nodiscard]] int cores() const;

  /// With the device "none", `automatic` leaves the GPU alone too.
  [[nodiscard]] io::CodecChoice allowed(io::CodecChoice asked) const;
};

/// What `--device` takes for one of `all`: its name, which outlasts a change of drivers, or else its index.
std::string device_word(const DeviceInfo& device, const std::vector<DeviceInfo>& all);

}  // namespace marey::jobs
