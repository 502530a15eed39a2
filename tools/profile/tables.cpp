#include "tools/profile/tables.hpp"

#include <fmt/format.h>

#include "jobs/report.hpp"

namespace marey::tools {
namespace {

std::string milliseconds(double ms) { return ms <= 0 ? "-" : fmt::format("{:.{}f}", ms, ms < 10 ? 3 : 1); }

std::string byte_count(std::size_t bytes) {
  const auto count = static_cast<double>(bytes);
  if (bytes < 10000) return bytes == 0 ? "-" : fmt::format("{} B", bytes);
  return bytes < 1000000 ? fmt::format("{:.0f} kB", count / 1e3) : fmt::format("{:.1f} MB", count / 1e6);
}

}  // namespace

std::string Table::as_text() const {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      text += alignment[i] == 'r' ? fmt::format("  {:>{}}", row[i], widths[i])
                                  : fmt::format("  {:<{}}", row[i], widths[i]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

Table table_of_runs(const Comparison& comparison) {
  Table table{{{"run", "frames/s", "ms a frame", "speed-up", "latency ms", "99th pct", "transfer hidden"}},
              "lrrrrrr"};
  for (const ProfileRun& run : comparison.runs) {
    table.rows.push_back({run.name(), fmt::format("{:.1f}", 1e3 / run.pace.frame_ms),
                          milliseconds(run.pace.frame_ms),
                          fmt::format("{:.1f}x", comparison.runs.front().pace.frame_ms / run.pace.frame_ms),
                          milliseconds(run.pace.median_latency_ms), milliseconds(run.pace.p99_latency_ms),
                          run.hidden_share ? fmt::format("{:.0f}%", 100 * *run.hidden_share) : "-"});
  }
  return table;
}

Table table_of_tasks(const PipelineReport& report, bool with_reasons) {
  Table table{{{"task", "calls", "DOP", "place", "predicted ms", "measured ms", "up", "down"}}, "lrrlrrrrl"};
  if (with_reasons) table.rows.front().emplace_back("reason");
  for (const TaskReport& task : report.tasks) {
    table.rows.push_back({task.name, std::to_string(task.calls), std::to_string(task.dop),
                          task.placed == Place::split
                              ? task.device
                              : jobs::place_names.at(static_cast<std::size_t>(task.placed)),
                          milliseconds(task.predicted_ms), milliseconds(task.ms),
                          byte_count(task.upload_bytes), byte_count(task.download_bytes)});
    if (with_reasons) table.rows.back().push_back(task.reason);
  }
  return table;
}

Table table_of_sweep(const Comparison& comparison) {
  Table table{{{comparison.swept}}, "l"};
  for (const ProfileRun& run : comparison.sweep.front().runs) {
    table.rows.front().push_back(run.placement);
    table.alignment += 'r';
  }
  for (const auto& [value, runs] : comparison.sweep) {
    auto& row = table.rows.emplace_back(1, value);
    for (const std::string& placement : std::span(table.rows.front()).subspan(1)) {
      const auto run = std::ranges::find(runs, placement, &ProfileRun::placement);
      row.push_back(milliseconds(run == runs.end() ? 0 : run->pace.frame_ms));
    }
  }
  return table;
}

std::string describe_method(const Comparison& comparison) {
  return fmt::format(
      "The whole job took {:.2f} s for {} frames, with its start, decoding and writing. "
      "Each run replays {} of them from memory{}.",
      comparison.job_seconds, comparison.job_frames, comparison.replayed_frames,
      comparison.sweep.empty() ? ""
                               : fmt::format(", at {} {}", comparison.swept, comparison.sweep.back().value));
}

}  // namespace marey::tools
