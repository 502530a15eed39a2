#include "tools/profile/documents.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "jobs/report_json.hpp"
#include "tools/profile/charts.hpp"
#include "tools/profile/tables.hpp"

namespace marey::tools {
namespace {

constexpr const char* style_sheet = R"(
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1em; }
svg { width: 100%; font-size: 12px; margin: 0.5em 0; } svg text { pointer-events: none; }
table { border-collapse: collapse; width: 100%; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 8px; border-bottom: 1px solid #8884; vertical-align: top; }
.l { text-align: left; } .r { text-align: right; white-space: nowrap; }
summary { cursor: pointer; font-weight: 600; padding: 0.4em 0; }
)";

std::string as_html(const Table& table) {
  std::string html = "<table>";
  for (const auto& row : table.rows) {
    html += "\n<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      html += fmt::format(R"(<{0} class="{1}">{2}</{0}>)", &row == &table.rows.front() ? "th" : "td",
                          table.alignment[i], escape_markup(row[i]));
    }
    html += "</tr>";
  }
  return html + "</table>\n";
}

nlohmann::ordered_json runs_as_json(const std::vector<ProfileRun>& runs) {
  auto json = nlohmann::ordered_json::array();
  for (const ProfileRun& run : runs) {
    json.push_back({{"placement", run.placement},
                    {"overlap", run.overlap},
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

std::string in_quotes(const std::string& text) { return (std::ostringstream() << std::quoted(text)).str(); }

}  // namespace

std::string comparison_as_text(const Comparison& comparison) {
  std::string text;
  for (const ProfileRun& run : comparison.runs) {
    if (run.overlap)
      text += fmt::format("{}, on {}\n{}\n", run.name(), run.runs_on,
                          table_of_tasks(run.report, false).as_text());
  }
  text += describe_method(comparison) + "\n" + table_of_runs(comparison).as_text();
  if (!comparison.sweep.empty()) text += "\nms a frame\n" + table_of_sweep(comparison).as_text();
  return text;
}

std::string comparison_as_html(const Comparison& comparison) {
  std::string html =
      fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>marey profile {0}</title><style>{1}</style></head><body>
<h1>marey profile {0}</h1>
<p>On {2}. {3}</p>
<h2>Time a frame</h2>
{4}{5})",
                  escape_markup(comparison.job), style_sheet, escape_markup(comparison.automatic().runs_on),
                  escape_markup(describe_method(comparison)), chart_of_runs(comparison.runs),
                  as_html(table_of_runs(comparison)));
  if (!comparison.sweep.empty()) {
    html += fmt::format("<h2>Against {}</h2>\n{}{}", escape_markup(comparison.swept),
                        chart_of_sweep(comparison), as_html(table_of_sweep(comparison)));
  }
  html +=
      "<h2>Runs</h2>\n<p>A timeline has a colour for each frame. Point at a bar for its name and time.</p>\n";
  for (const ProfileRun& run : comparison.runs) {
    html +=
        fmt::format("<details{}><summary>{}</summary><p>On {}.</p>\n{}{}</details>\n",
                    &run == &comparison.automatic() ? " open" : "", run.name(), escape_markup(run.runs_on),
                    timeline_of(run.spans), as_html(table_of_tasks(run.report, true)));
  }
  return html + "</body></html>\n";
}

std::string comparison_as_json(const Comparison& comparison) {
  nlohmann::ordered_json json{{"version", 1},
                              {"marey", version()},
                              {"job", comparison.job},
                              {"job_frames", comparison.job_frames},
                              {"job_seconds", comparison.job_seconds},
                              {"runs", runs_as_json(comparison.runs)}};
  for (const auto& [value, runs] : comparison.sweep)
    json["sweep"].push_back({{"name", comparison.swept}, {"value", value}, {"runs", runs_as_json(runs)}});
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string graph_as_dot(const PipelineReport& report) {
  constexpr std::array fills{"#fde9c2", "#cfe6f5", "#cdeee3"};
  std::string dot = "digraph marey {\n  node [shape=box, style=\"rounded,filled\", fontname=Helvetica];\n";
  for (int row = 0; row < std::ssize(report.tasks); ++row) {
    const TaskReport& task = report.tasks[row];
    const std::string label =
        fmt::format("{}{}\nDOP {}, {:.3f} ms\n{}", task.name,
                    task.calls > 1 ? fmt::format(" x{}", task.calls) : "", task.dop, task.ms, task.device);
    dot += fmt::format("  task{} [label={}, fillcolor=\"{}\"];\n", row, in_quotes(label),
                       fills.at(static_cast<std::size_t>(task.placed)));
    for (const TaskReport::Input& input : task.inputs) {
      const std::string from =
          input.row < 0 ? in_quotes("input " + input.name) : fmt::format("task{}", input.row);
      dot += fmt::format("  {} -> task{}{};\n", from, row,
                         input.is_carried ? " [style=dashed, constraint=false]" : "");
    }
  }
  return dot + "}\n";
}

}  // namespace marey::tools
