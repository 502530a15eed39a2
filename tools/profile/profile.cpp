#include "tools/profile/profile.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "io/outputs.hpp"
#include "jobs/output_files.hpp"
#include "tools/profile/html_report.hpp"
#include "tools/profile/text_report.hpp"

namespace marey::tools {
namespace {

std::string in_quotes(const std::string& text) { return (std::ostringstream() << std::quoted(text)).str(); }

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

/// Of a folder, its report if that has figures, since the report has the timelines too.
Figures read_earlier(const Path& path) {
  if (!is_directory(path)) return read_profile(path);
  try {
    return read_profile(path / "report.html");
  } catch (const Error&) {
    return read_profile(path / "profile.json");
  }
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
  for (const Path& own : {html_path, path_of("trace.json"), path_of("graph.dot"), path_of("profile.json"),
                          path_of("best.toml")}) {
    for (const std::string& other : {asked.config, asked.trace, asked.report}) {
      if (!other.empty() && weakly_canonical(absolute(own)) == weakly_canonical(absolute(Path(other))))
        throw UsageError(other +
                         " is one of the profile's own files; give it another name, or choose another --out");
    }
    claims.add_output(own);
  }
  std::vector<Figures> profiles(1);
  if (!options.compare.empty()) profiles.push_back(read_earlier(options.compare));
  io::TextOutput html(html_path), best(path_of("best.toml"));
  io::TextOutput trace(path_of("trace.json")), graph(path_of("graph.dot")), json(path_of("profile.json"));

  const Comparison comparison = compare_placements(request, options, listener);
  Figures& figures = profiles.front() = figures_of(comparison, verdict_on(comparison, best.path()));
  const std::string text = text_report(figures);
  json.write(figures.dump(2, ' ', false, Figures::error_handler_t::replace) + "\n");
  add_timelines(figures, comparison);
  html.write(html_report(profiles, text));
  best.write(comparison.best.settings);
  graph.write(graph_as_dot(comparison.automatic().report));
  std::vector<std::pair<std::string, std::vector<Span>>> runs{{"the whole job", comparison.whole.spans}};
  for (const ProfileRun& run : comparison.runs) runs.emplace_back(run.name(), run.spans());
  write_trace(trace.stream(), runs);

  const std::array outputs{&html, &best, &trace, &graph, &json};
  for (io::TextOutput* output : outputs) output->close();
  for (io::TextOutput* output : outputs) output->publish();
  listener.say(text);
  listener.note("see " + html.path().string());
}

}  // namespace marey::tools
