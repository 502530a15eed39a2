// What the benchmarks share: their settings, how they time, and the table that they fill.
#pragma once

#include <functional>

#include "engine/io/frame_feed.hpp"
#include "engine/profile/pace.hpp"

namespace marey::bench {

struct Row {
  std::string name;
  std::string runner;
  double value;
  std::string unit;
  std::string target{};  ///< Speed targets hold for an H100 or H200.
  std::string detail{};
};

struct Bench {
  Path data;
  std::string device = "auto";
  double seconds = 1;  ///< For each timing.
  int seeds = 5;
  std::vector<Row> rows;

  /// Prints the row too, since a whole run takes minutes.
  void add(Row row);

  [[nodiscard]] EngineOptions engine_options() const { return {.devices = {device}, .falls_back = false}; }

  /// The device that the options choose, if any, and the host alone.
  [[nodiscard]] std::vector<EngineOptions> runners() const;
};

std::string runner_name(const Engine& engine);

/// Every frame, decoded into the memory that the product decodes into.
std::vector<Frames> decode_all(const Engine& engine, const Sources& sources);
std::vector<Frames> decode_all(FrameFeed& feed);

double resident_mb();

/// Frames 0, 1, ... n-1, n-2, ... 1, 0, 1, ...: a clip without end and without a cut.
std::size_t back_and_forth(std::int64_t step, std::size_t count);

struct Timing {
  double ms;          ///< Per frame, with the pipeline kept full.
  double latency_ms;  ///< The median from submitting a frame to having its result, one frame at a time.
};

Timing time_pipeline(const Pipeline& pipeline, const SubmitStep& submit, double seconds);

/// The mean time of a call, after a few to warm up.
double time_calls_ms(const std::function<void(std::int64_t step)>& call, double seconds);

Row timing_row(std::string name, const Engine& engine, Timing timing, std::string target = "");

/// Each task's time, the slowest first.
std::string describe_tasks(const PipelineReport& report);

void motion_speed(Bench& bench);
void opencv_speed(Bench& bench);
void body_speed(Bench& bench);
void motion_accuracy(Bench& bench);
void body_accuracy(Bench& bench);
void body_job_speed(Bench& bench);
void silhouette_accuracy(Bench& bench);
void tracker_comparison(Bench& bench);
void hull(Bench& bench);
void flow_accuracy(Bench& bench);
void flow_speed(Bench& bench);
void flow_scaling(Bench& bench);
void background(Bench& bench);
void filters(Bench& bench);
void features_accuracy(Bench& bench);
void features_speed(Bench& bench);
void depth_accuracy(Bench& bench);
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
