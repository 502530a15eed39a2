#pragma once

#include <nlohmann/json_fwd.hpp>
#include "marey/engine.hpp"
#include "marey/parameter.hpp"

namespace marey::jobs {

inline constexpr std::array place_names{"host", "device", "split"};

/// What `--report` says of a finished run.
struct RunReport {
  std::string job;
  const Engine& engine;
  PipelineReport pipeline;
  std::int64_t frames;
  double seconds;
  Parameters parameters;
  std::map<std::string, double> figures;
  std::map<std::string, std::string> decoders;  ///< By video.
};

/// Adds the rows of a pipeline that runs so many times a frame.
void append_report(PipelineReport& all, PipelineReport own, double runs_per_frame);

nlohmann::ordered_json tasks_as_json(const PipelineReport& report);
std::string to_json(const RunReport& report);

}  // namespace marey::jobs
