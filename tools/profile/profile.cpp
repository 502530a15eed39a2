#include "tools/profile/profile.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include <nlohmann/json.hpp>
#include "io/outputs.hpp"
#include "io/text.hpp"
#include "jobs/output_files.hpp"
#include "jobs/report.hpp"
#include "tools/profile/charts.hpp"

namespace marey::tools {
namespace {

/// A comparison's figures as rows of text, for the terminal and for the HTML report alike.
struct Table {
  std::vector<std::vector<std::string>> rows;  ///< The first is the heading.
  std::string alignment;                       ///< A letter for each column: l or r.

  [[nodiscard]] std::string as_text() const;
};

std::string milliseconds(double ms) { return ms <= 0 ? "-" : fmt::format("{:.{}f}", ms, ms < 10 ? 3 : 1); }

std::string byte_count(std::size_t bytes) {
  const auto count = static_cast<double>(bytes);
  if (bytes < 10000) return bytes == 0 ? "-" : fmt::format("{} B", bytes);
  return bytes < 1000000 ? fmt::format("{:.0f} kB", count / 1e3) : fmt::format("{:.1f} MB", count / 1e6);
}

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

/// What was timed, in a sentence or two.
std::string describe_method(const Comparison& comparison) {
  return fmt::format(
      "The whole job took {:.2f} s for {} frames, with its start, decoding and writing. "
      "Each run replays {} of them from memory{}.",
      comparison.job_seconds, comparison.job_frames, comparison.replayed_frames,
      comparison.sweep.empty() ? ""
                               : fmt::format(", at {} {}", comparison.swept, comparison.sweep.back().value));
}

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
                          table.alignment[i], io::escape_markup(row[i]));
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
  std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>marey profile {0}</title><style>{1}</style></head><body>
<h1>marey profile {0}</h1>
<p>On {2}. {3}</p>
<h2>Time a frame</h2>
{4}{5})",
                                 io::escape_markup(comparison.job), style_sheet,
                                 io::escape_markup(comparison.automatic().runs_on),
                                 io::escape_markup(describe_method(comparison)),
                                 chart_of_runs(comparison.runs), as_html(table_of_runs(comparison)));
  if (!comparison.sweep.empty()) {
    html += fmt::format("<h2>Against {}</h2>\n{}{}", io::escape_markup(comparison.swept),
                        chart_of_sweep(comparison), as_html(table_of_sweep(comparison)));
  }
  html +=
      "<h2>Runs</h2>\n<p>A timeline has a colour for each frame. Point at a bar for its name and time.</p>\n";
  for (const ProfileRun& run : comparison.runs) {
    html += fmt::format("<details{}><summary>{}</summary><p>On {}.</p>\n{}{}</details>\n",
                        &run == &comparison.automatic() ? " open" : "", run.name(),
                        io::escape_markup(run.runs_on), timeline_of(run.spans),
                        as_html(table_of_tasks(run.report, true)));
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

/// The tasks, where they run, and what passes between them, for Graphviz.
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

}  // namespace

void profile_job(const jobs::JobRequest& request, const ProfileOptions& options,
                 jobs::JobListener& listener) {
  // With "profile" put before a command that writes walk.csv, the files go into walk-profile/.
  const Path out = options.out;
  const bool names_report = io::ending_of(out) == ".html";
  const Path folder =
      options.job_ending().empty() ? out : out.parent_path() / (out.stem().string() + "-profile");
  const auto path_of = [&](const std::string& name) {
    return names_report ? Path(out).replace_extension(name) : folder / name;
  };
  const Path html_path = names_report ? out : folder / "report.html";
  const auto [job, asked] = request.prepare();
  jobs::FileClaims claims;
  for (const Path& input : jobs::named_inputs(job->parameters())) claims.add_input(input);
  for (const Path& own : {html_path, path_of("trace.json"), path_of("graph.dot"), path_of("profile.json")}) {
    for (const std::string& other : {asked.config, asked.trace, asked.report}) {
      if (!other.empty() && weakly_canonical(absolute(own)) == weakly_canonical(absolute(Path(other))))
        throw UsageError(other + " is one of the profile's own files; give it another name");
    }
    claims.add_output(own);
  }
  io::TextOutput html(html_path);
  io::TextOutput trace(path_of("trace.json")), graph(path_of("graph.dot")), json(path_of("profile.json"));

  const Comparison comparison = compare_placements(request, options, listener);
  html.write(comparison_as_html(comparison));
  json.write(comparison_as_json(comparison));
  graph.write(graph_as_dot(comparison.automatic().report));
  std::vector<std::pair<std::string, std::vector<Span>>> runs;
  for (const ProfileRun& run : comparison.runs) runs.emplace_back(run.name(), run.spans);
  write_trace(trace.stream(), runs);

  for (io::TextOutput* output : {&html, &trace, &graph, &json}) output->close();
  for (io::TextOutput* output : {&html, &trace, &graph, &json}) output->publish();
  listener.say(comparison_as_text(comparison));
  listener.note("see " + html.path().string());
}

}  // namespace marey::tools
