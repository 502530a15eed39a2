#include "tools/profile/profile.hpp"

#include "io/outputs.hpp"
#include "jobs/file_claims.hpp"
#include "tools/profile/documents.hpp"

namespace marey::tools {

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
