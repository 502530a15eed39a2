#include "jobs/report.hpp"

#include <nlohmann/json.hpp>

#include "jobs/run.hpp"

namespace marey::jobs {

void append_report(PipelineReport& all, PipelineReport own, double runs_per_frame) {
  const auto scaled = [&](std::size_t bytes) {
    return static_cast<std::size_t>(runs_per_frame * static_cast<double>(bytes));
  };
  const int first_row = static_cast<int>(all.tasks.size());
  for (TaskReport& task : own.tasks) {
    for (TaskReport::Input& input : task.inputs) input.row += input.row >= 0 ? first_row : 0;
    task.ms *= runs_per_frame;
    task.predicted_ms *= runs_per_frame;
    task.upload_bytes = scaled(task.upload_bytes);
    task.download_bytes = scaled(task.download_bytes);
    all.tasks.push_back(std::move(task));
  }
  std::ranges::move(own.unused_tasks, std::back_inserter(all.unused_tasks));
  all.upload_bytes += scaled(own.upload_bytes);
  all.download_bytes += scaled(own.download_bytes);
  all.device_memory_bytes += own.device_memory_bytes;
  all.trials += own.trials;
  all.moves += own.moves;
}

nlohmann::ordered_json tasks_as_json(const PipelineReport& report) {
  auto tasks = nlohmann::ordered_json::array();
  for (const TaskReport& task : report.tasks) {
    tasks.push_back({{"name", task.name},
                     {"dop", task.dop},
                     {"placed", place_names.at(static_cast<std::size_t>(task.placed))},
                     {"device", task.device},
                     {"calls", task.calls},
                     {"ms", task.ms},
                     {"predicted_ms", task.predicted_ms},
                     {"upload_bytes", task.upload_bytes},
                     {"download_bytes", task.download_bytes},
                     {"reason", task.reason}});
  }
  return tasks;
}

std::string to_json(const RunReport& report) {
  using Json = nlohmann::ordered_json;
  const auto device = report.engine.device();
  const std::string device_name = device ? device->name : "host";
  Json json{{"version", 1},
            {"marey", version()},
            {"job", report.job},
            {"device", device_name},
            {"runs_on", report.engine.description()},
            {"threads", report.engine.threads()},
            {"frames", report.frames},
            {"seconds", report.seconds},
            {"upload_bytes_per_frame", report.pipeline.upload_bytes},
            {"download_bytes_per_frame", report.pipeline.download_bytes},
            {"device_memory_bytes", report.pipeline.device_memory_bytes}};
  json["devices"] = Json::array();
  for (const DeviceInfo& used : report.engine.devices()) json["devices"].push_back(used.name);
  json["decoders"] = report.decoders;
  json["placements_tried"] = report.pipeline.trials;
  json["placements_kept"] = report.pipeline.moves;
  for (const auto& [name, value] : report.figures) json[name] = value;
  for (const Parameter& parameter : report.parameters) {
    if (parameter.role != Parameter::Role::setting) continue;
    std::visit([&](const auto& value) { json["settings"][parameter.name] = value; }, parameter.get());
  }
  json["tasks"] = tasks_as_json(report.pipeline);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace marey::jobs
