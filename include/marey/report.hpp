// A pipeline's report: where its tasks run, why, and what they cost.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace marey {

enum class Place {
  host,
  device,
  split,  ///< Divided, by range or by frame, among the host and devices or among several devices.
};

/// Tasks of one name and place, such as the iterations of a loop, share a row. Figures are per frame.
struct TaskReport {
  std::string name;
  std::int64_t dop = 0;
  Place placed = Place::host;
  std::string device;  ///< "host", a device's name, or each with its share.
  std::string reason;
  int calls = 0;
  double ms = 0;                   ///< Host tasks that run at the same time divide that time between them.
  double predicted_ms = 0;         ///< The mean of what the scheduler predicted before each measurement.
  std::size_t upload_bytes = 0;    ///< Of the values that it is the first to read on a device.
  std::size_t download_bytes = 0;  ///< Of the values that it writes.

  struct Input {
    int row;  ///< The row of the task that writes it; -1 for an input of the graph.
    std::string name;
    bool is_carried;  ///< It comes from the frame before.
    friend bool operator==(const Input&, const Input&) = default;
  };
  std::vector<Input> inputs;

  /// What `Tuning::choices` can change in its device body, each with its default value first.
  std::map<std::string, std::vector<std::string>> knobs;

  std::vector<Place> possible_places;  ///< What it can be pinned to, given a device.
};

struct PipelineReport {
  std::vector<TaskReport> tasks;
  std::size_t upload_bytes = 0;           ///< Per frame.
  std::size_t download_bytes = 0;         ///< Per frame.
  std::size_t device_memory_bytes = 0;    ///< Of values and scratch, without the caller's own buffers.
  int trials = 0;                         ///< Placements that `auto` has tried on real frames.
  int moves = 0;                          ///< Those of them that it kept.
  std::int64_t frames = 0;                ///< That have ended so far.
  std::vector<std::string> unused_tasks;  ///< Those of the graph that no output needs.
};

}  // namespace marey
