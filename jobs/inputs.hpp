#pragma once

#include <set>

#include "io/deep_scale.hpp"
#include "io/frame_cache.hpp"
#include "jobs/listener.hpp"
#include "jobs/output_files.hpp"
#include "jobs/run_options.hpp"

namespace marey::jobs {

/// The name of the span in which an input's first image is decoded, which happens before the engine starts.
inline constexpr auto decoding_at_opening = "decode the first image";

/// Opens a run's images and clips, from files or from the caller's memory. Deep ones share one scale.
class Inputs {
 public:
  /// With a `cache`, all frames are read through it.
  Inputs(RunOptions& options, JobListener& listener, OutputFiles& files, io::FrameCache* cache);

  io::Sources open(const std::vector<std::string>& inputs) { return open_sources(inputs, source_options()); }

  /// For a job that reads its one input once: that may be a pipe or a camera, and live.
  io::Sources open_stream(const std::string& input);

  /// Images that the caller has listed, as one source.
  io::Sources open_series(const std::vector<std::string>& images);

  /// An image of which only matters where it is not black.
  std::unique_ptr<io::FrameSource> open_mask(const std::string& input);

  /// For a job that opens its sources by itself, on any thread.
  [[nodiscard]] io::SourceOptions source_options();

  [[nodiscard]] io::DeepScale& deep_scale() const { return *deep_scale_; }

  /// What has decoded each video: "software", or the hardware's name.
  [[nodiscard]] std::map<std::string, std::string> decoders();

  bool reads_one_frame = false;   ///< Of each video that is opened from now on.
  bool ignores_exif = false;      ///< Photographs that are opened from now on stay as they are stored.
  bool skips_odd_images = false;  ///< As `SourceOptions` has it.
  bool has_stream = false;        ///< `open_stream` has been called.
  std::atomic<bool> stops_waiting = false;  ///< Wakes the readers of a silent pipe or camera.

 private:
  io::Sources open_sources(const std::vector<std::string>& inputs, io::SourceOptions options);
  [[nodiscard]] io::Sources scaled_and_cached(io::Sources sources, const io::SourceOptions& options) const;
  io::Messages messages_said_once();

  RunOptions& options_;
  JobListener& listener_;
  OutputFiles& files_;
  io::FrameCache* cache_;
  std::mutex said_mutex_;
  std::set<std::string> said_;  ///< By the sources, which some jobs read more than once.
  std::map<std::string, std::string> decoders_;
  std::shared_ptr<io::DeepScale> deep_scale_;
};

}  // namespace marey::jobs
