#include "engine/jobs/report.hpp"

#include <nlohmann/json.hpp>

#include "engine/jobs/job_run.hpp"

namespace marey {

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
  for (const auto& [name, value] : report.figures) json[name] = value;
  for (const Parameter& parameter : report.parameters) {
    if (parameter.role != Parameter::Role::setting) continue;
    std::visit([&](const auto& value) { json["settings"][parameter.name] = value; }, parameter.get());
  }
  json["tasks"] = Json::array();
  for (const TaskReport& task : report.pipeline.tasks) {
    const bool on_host = task.placed == Place::host;
    json["tasks"].push_back({{"name", task.name},
                             {"dop", task.dop},
                             {"placed", on_host ? "host" : "device"},
                             {"device", on_host ? "host" : device_name},
                             {"calls", task.calls},
                             {"ms", task.ms},
                             {"reason", task.reason}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace marey
