#include "tools/profile/figures.hpp"

#include <cmath>

#include "jobs/report.hpp"
#include "scheduler/trace_writer.hpp"

namespace marey::tools {
namespace {

Figures runs_as_json(const std::vector<ProfileRun>& runs) {
  auto json = Figures::array();
  for (const ProfileRun& run : runs) {
    json.push_back({{"placement", run.placement},
                    {"overlap", run.options.overlap},
                    {"runs_on", run.runs_on},
                    {"frames", run.pace.frames},
                    {"frame_ms", run.pace.frame_ms},
                    {"median_latency_ms", run.pace.median_latency_ms},
                    {"p99_latency_ms", run.pace.p99_latency_ms}});
    if (run.hidden_share) json.back()["hidden_transfer_share"] = *run.hidden_share;
    json.back()["tasks"] = jobs::tasks_as_json(run.report);
  }
  return json;
}

Figures whole_run_as_json(const WholeRun& run) {
  return {
      {"runs_on", run.runs_on}, {"frames", run.frames}, {"seconds", run.seconds}, {"frame_ms", run.frame_ms}};
}

/// The iterations of a loop may lie in several places.
const char* place_in(const PipelineReport& report, const std::string& name) {
  std::set<Place> places;
  for (const TaskReport& task : report.tasks) {
    if (task.name == name) places.insert(task.placed);
  }
  return jobs::place_names.at(static_cast<std::size_t>(places.size() == 1 ? *places.begin() : Place::split));
}

/// As the job was given; if that moves nothing, with its tasks on the device.
const PipelineReport& report_with_transfers(const Comparison& comparison) {
  const auto on_device = std::ranges::find(comparison.runs, "device", &ProfileRun::placement);
  const PipelineReport& given = comparison.given.report;
  return given.upload_bytes + given.download_bytes > 0 || on_device == comparison.runs.end()
             ? given
             : on_device->report;
}

Figures task_row(const Comparison& comparison, const std::string& name) {
  Figures row{{"name", name}, {"kind", "task"}, {"critical_path_share", comparison.path.share_of(name)}};
  for (const SiteTimes& site : comparison.sites) {
    const auto time = site.tasks.find(name);
    row["times"].push_back(time == site.tasks.end() ? Figures()
                                                    : Figures{{"median_ms", time->second.median_ms},
                                                              {"p10_ms", time->second.p10_ms},
                                                              {"p90_ms", time->second.p90_ms},
                                                              {"launches", time->second.launches}});
  }
  std::size_t up = 0, down = 0;
  for (const TaskReport& task : report_with_transfers(comparison).tasks) {
    up += task.name == name ? task.upload_bytes : 0;
    down += task.name == name ? task.download_bytes : 0;
  }
  row.update({{"upload_bytes", up},
              {"download_bytes", down},
              {"placed", place_in(comparison.given.report, name)},
              {"best", place_in(comparison.best.replay.report, name)}});
  return row;
}

/// Every task, and all else that is on the critical path; the largest share first.
Figures task_rows(const Comparison& comparison) {
  std::vector<Figures> rows;
  std::set<std::string> seen;
  for (const TaskReport& task : comparison.given.report.tasks) {
    if (seen.insert(task.name).second) rows.push_back(task_row(comparison, task.name));
  }
  const CriticalPath& path = comparison.path;
  for (const auto& [name, link] : path.links) {
    if (seen.contains(name)) continue;
    rows.push_back(
        {{"name", name},
         {"kind", "transfer"},
         {"critical_path_share", path.share_of(name)},
         {link.activity == Activity::upload ? "upload_bytes" : "download_bytes", std::llround(link.bytes)}});
  }
  rows.push_back({{"name", path.launches > 0 ? "launches and waits" : "waits"},
                  {"kind", "gaps"},
                  {"critical_path_share", path.gaps_ms / std::max(path.total_ms(), 1e-9)}});
  std::ranges::stable_sort(rows, std::greater(),
                           [](const Figures& row) { return row["critical_path_share"].get<double>(); });
  return rows;
}

/// Of a long run, its middle. Each span is a list: the places of its
/// lane, name and category in the lists of those, its frame, its beginning and length in µs, and its bytes.
Figures timeline_of(std::vector<Span> spans) {
  constexpr std::size_t max_spans = 6000;
  std::ranges::sort(spans, {}, &Span::begin_us);
  const std::size_t count = std::min(spans.size(), max_spans);
  const auto shown = std::span(spans).subspan((spans.size() - count) / 2, count);

  std::vector<std::string> lanes, names, categories;
  const auto place_of = [](std::vector<std::string>& list, const std::string& word) {
    const auto place = std::ranges::find(list, word) - list.begin();
    if (place == std::ssize(list)) list.push_back(word);
    return place;
  };
  for (const Span& span : shown) place_of(lanes, span.lane);
  std::ranges::sort(lanes, {}, detail::lane_order);

  auto rows = Figures::array();
  const auto rounded = [](double us) { return std::round(10 * us) / 10; };
  for (const Span& span : shown) {
    rows.push_back({place_of(lanes, span.lane), place_of(names, span.name),
                    place_of(categories, detail::category_of(span)), span.frame,
                    rounded(span.begin_us - shown.front().begin_us), rounded(span.end_us - span.begin_us),
                    span.bytes});
  }
  return {{"lanes", lanes}, {"names", names}, {"categories", categories}, {"spans", rows}};
}

}  // namespace

Figures figures_of(const Comparison& comparison, const Verdict& verdict) {
  Figures json{{"version", 1},
               {"marey", version()},
               {"job", comparison.request.job},
               {"job_frames", comparison.whole.frames},
               {"job_seconds", comparison.whole.seconds},
               {"replayed_frames", comparison.replayed_frames}};
  json["verdict"] = {{"limit", verdict.limit},
                     {"name", verdict.name},
                     {"finding", verdict.finding},
                     {"advice", verdict.advice},
                     {"check", verdict.check}};
  json["stages"] = {{"decoding_ms", comparison.decoding_ms},
                    {"engine_ms", comparison.given.pace.frame_ms},
                    {"writing_ms", comparison.whole.writing_ms}};
  json["as_given"] = whole_run_as_json(comparison.whole);
  json["best"] = {{"settings", comparison.best.settings},
                  {"replayed_frame_ms", comparison.best.replay.pace.frame_ms}};
  if (comparison.best.check) json["best"]["run"] = whole_run_as_json(*comparison.best.check);
  for (const SiteTimes& site : comparison.sites) json["sites"].push_back(site.name);
  json["critical_path_ms"] = comparison.path.total_ms();
  json["tasks"] = task_rows(comparison);
  json["runs"] = runs_as_json(comparison.runs);
  for (const auto& [value, runs] : comparison.sweep)
    json["sweep"].push_back({{"name", comparison.swept}, {"value", value}, {"runs", runs_as_json(runs)}});
  return json;
}

void add_timelines(Figures& figures, const Comparison& comparison) {
  figures["as_given"]["timeline"] = timeline_of(comparison.whole.spans);
  if (comparison.best.check) figures["best"]["run"]["timeline"] = timeline_of(comparison.best.check->spans);
  for (std::size_t i = 0; i < comparison.runs.size(); ++i)
    figures["runs"][i]["timeline"] = timeline_of(comparison.runs[i].spans());
}

}  // namespace marey::tools
