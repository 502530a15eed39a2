// What the benchmarks share: their settings, how they time, and the table that they fill.
#pragma once

#include <functional>

#include "bench/floors.hpp"
#include "bench/kernel_times.hpp"
#include "io/frame_feed.hpp"
#include "tools/profile/pace.hpp"

namespace marey::bench {

struct Row {
  std::string name;
  std::string runner;
  double value;
  std::string unit;
  std::string target{};  ///< Speed targets hold for an H100 or H200.
  std::string detail{};
  std::optional<Floor> floor{};  ///< For a time on a GPU.
};

struct Bench {
  Path data;
  std::string device = "auto";
  Placement placement = Placement::automatic;
  double seconds = 1;  ///< For each timing.
  int seeds = 5;
  bool measures_host = true;             ///< And OpenCV.
  std::shared_ptr<KernelTimes> kernels;  ///< If set, each row is followed by its kernels' times.
  std::vector<Row> rows;

  /// Prints the row too, since a whole run takes minutes. A host's time is set beside OpenCV's of the same
  /// name.
  void add(Row row);

  [[nodiscard]] EngineOptions engine_options() const {
    return {.devices = {device},
            .placement = placement,

            .falls_back = false,
            .observer = kernels};
  }

  /// The device that the options choose, if any, and the host alone.
  [[nodiscard]] std::vector<EngineOptions> runners() const;
};

std::string runner_name(const Engine& engine);

/// Every frame, decoded into the memory that the product decodes into.
std::vector<io::Frames> decode_all(const Engine& engine, const io::Sources& sources);
std::vector<io::Frames> decode_all(io::FrameFeed& feed);

double resident_mb();

/// Frames 0, 1, ... n-1, n-2, ... 1, 0, 1, ...: a clip without end and without a cut.
std::size_t back_and_forth(std::int64_t step, std::size_t count);

struct Timing {
  double ms;          ///< Per frame, with the pipeline kept full.
  double latency_ms;  ///< The median from submitting a frame to having its result, one frame at a time.
};

Timing time_pipeline(const Pipeline& pipeline, const tools::SubmitStep& submit, double seconds);

/// The mean time of a call, after a few to warm up.
double time_calls_ms(const std::function<void(std::int64_t step)>& call, double seconds);

Row timing_row(std::string name, const Engine& engine, Timing timing, const Floor& floor,
               std::string target = "");

/// OpenCV on the CPU, as a row's runner.
std::string opencv_name();

/// The clip that most timings take.
Path drive_file(const Bench& bench);

/// `time_ms` takes a number of threads.
Row cores_row(const std::string& name, const std::function<double(int threads)>& time_ms);

/// A job's time a frame from file to file, against the slower of its two halves.
Row whole_job_row(const std::string& name, const Engine& engine, double job_ms, double decoding_ms,
                  double engine_ms);

/// The time of a frame that is only read.
double time_feed_ms(io::FrameFeed& feed);

/// Each task's time, the slowest first.
std::string describe_tasks(const PipelineReport& report);

void motion_speed(Bench& bench);
void opencv_speed(Bench& bench);
void body_speed(Bench& bench);
void network_speed(Bench& bench);
void keypoint_speed(Bench& bench);
void keypoint_accuracy(Bench& bench);
void start_failures(Bench& bench);
void body_confidence(Bench& bench);
void motion_accuracy(Bench& bench);
void body_accuracy(Bench& bench);
void body_job_speed(Bench& bench);
void motion_job_speed(Bench& bench);
void motion_steps(Bench& bench);
void motion_on_cores(Bench& bench);
void body_on_cores(Bench& bench);
void silhouette_accuracy(Bench& bench);
void tracker_comparison(Bench& bench);
void hull(Bench& bench);
void flow_accuracy(Bench& bench);
void flow_speed(Bench& bench);
void flow_scaling(Bench& bench);
void background_speed(Bench& bench);
void background_accuracy(Bench& bench);
void segment_speed(Bench& bench);
void segment_accuracy(Bench& bench);
void filters(Bench& bench);
void time_filters(Bench& bench, Size size, const std::string& label);
void speed_at_4k(Bench& bench);
void speed_at_8k(Bench& bench);
void features_accuracy(Bench& bench);
void features_speed(Bench& bench);
void depth_accuracy(Bench& bench);
void calibration_accuracy(Bench& bench);
void calibration_speed(Bench& bench);
void gait_accuracy(Bench& bench);
void stereo_accuracy(Bench& bench);
void stereo_speed(Bench& bench);
void auto_placement(Bench& bench);
void auto_placement_of_body(Bench& bench);
void scheduling_cost(Bench& bench);
void start_time(Bench& bench);
void long_run(Bench& bench);
void viewer(Bench& bench);

/// What `start_time` runs in a process of its own.
void run_child(const Bench& bench, const std::string& what);

}  // namespace marey::bench
