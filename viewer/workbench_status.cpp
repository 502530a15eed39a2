#include <nlohmann/json.hpp>

#include "jobs/report.hpp"
#include "viewer/frame/widgets.hpp"
#include "viewer/workbench.hpp"

namespace marey::viewer {
namespace {

using Json = nlohmann::ordered_json;

Json as_json(const Samples& samples) {
  return {{"count", samples.count()},
          {"latest", samples.latest()},
          {"median", samples.quantile(0.5)},
          {"p95", samples.quantile(0.95)},
          {"most", samples.quantile(1)}};
}

Json counts_of_layers(const FrameResult& result) {
  Json json = Json::object();
  for (const auto& [name, content] : result.layers) {
    const auto count = count_of(*content);
    json[name] = count ? Json(*count) : Json();
  }
  return json;
}

void add_results(Json& json, const Session& session) {
  const PlayerStatus& now = session.now();
  json["frame"] = now.result->frame;
  json["exact"] = now.is_exact;
  json["layers"] = counts_of_layers(*now.result);
  if (const Skeleton* skeleton = now.result->skeleton_of(session.person)) {
    const Joints joints = skeleton->body->joints(skeleton->state);
    for (std::size_t i = 0; i < joints.size(); ++i)
      json["joints"][joint_names[i]] = {joints[i].x, joints[i].y, joints[i].z};
  }
  if (const auto readings = session.curves().find(now.result->frame); readings != session.curves().end()) {
    for (std::size_t i = session.first_reading(); const CurveInfo& curve : now.info->curves) {
      if (i < readings->second.size()) json["readings"][curve.name] = readings->second[i++];
    }
  }
  for (const FactTable& table : now.result->tables) {
    for (const FactTable::Row& row : table.rows) {
      Json& cells = json["tables"][table.title].emplace_back(Json{{"doubt", row.doubt}});
      for (std::size_t i = 0; i < table.headings.size(); ++i) cells[table.headings[i]] = row.cells[i];
    }
  }
  if (const ShownFrame* kept = session.kept() != nullptr ? &session.kept()->shown() : nullptr;
      kept != nullptr && kept->result)
    json["a"] = {{"frame", kept->result->frame},
                 {"exact", kept->is_exact},
                 {"layers", counts_of_layers(*kept->result)}};
}

}  // namespace

std::string Workbench::status_as_json(bool has_settled) const {
  const PlayerStatus& now = session_.now();
  const Statistics& statistics = session_.statistics;
  Json json{{"version", 1},
            {"drawn", statistics.build_ms.count()},
            {"idle", has_settled && session_.is_idle() && !window_.has_input() && !dialogs_.is_exporting()},
            {"playing", now.is_playing},
            {"error", session_.error()},
            {"warning", session_.warning()},
            {"notice", session_.notice},
            {"dialog", dialogs_.title()},
            {"probe", canvas_.probe()},
            {"runs_on", now.runs_on},
            {"frame_ms", now.frame_ms},
            {"frames_per_s", now.frames_per_s},
            {"lanes", Json::array()}};
  for (const auto& [name, bars] : scheduler_.timeline().lanes()) {
    json["lanes"].push_back(name);
    json["bars_in_sight"][name] = bars;
  }
  if (session_.setup() != nullptr) json["command"] = session_.setup()->command();
  if (now.result && now.info) add_results(json, session_);
  if (now.report) {
    json["download_bytes"] = now.report->download_bytes;
    for (const TaskReport& task : now.report->tasks)
      json["places"][task.name] = jobs::place_names.at(static_cast<std::size_t>(task.placed));
  }
  json["statistics"] = {{"renderer", window_.renderer()},
                        {"build_ms", as_json(statistics.build_ms)},
                        {"draw_ms", as_json(statistics.draw_ms)},
                        {"change_ms", as_json(statistics.change_ms)},
                        {"beyond_compute_ms", as_json(statistics.beyond_compute_ms)},
                        {"resident_mb", resident_megabytes()}};
  const ImVec2 pointer = ImGui::GetMousePos();
  json["pointer"] = {pointer.x, pointer.y};
  json["keys_and_clicks"] = window_.presses();
  for (const auto& [name, place] : named_places())
    json["controls"][name] = {place.Min.x, place.Min.y, place.Max.x, place.Max.y};
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace marey::viewer
