#include "tools/profile/html_report.hpp"

#include <fmt/format.h>

#include "io/text.hpp"

namespace marey {
const std::map<std::string_view, std::string_view>& report_page();
}  // namespace marey

namespace marey::tools {
namespace {

constexpr std::string_view figures_tag = R"(<script id="profiles" type="application/json">)";

std::string_view page_file(const std::string& name) { return report_page().at("tools/profile/page/" + name); }

bool has_runs(const Figures& profile) {
  const auto is_run = [](const Figures& run) {
    return run.is_object() && run.value("frame_ms", Figures()).is_number() &&
           run.value("tasks", Figures()).is_array();
  };
  const Figures runs = profile.is_object() ? profile.value("runs", Figures()) : Figures();
  return runs.is_array() && !runs.empty() && std::ranges::all_of(runs, is_run);
}

}  // namespace

std::string html_report(const std::vector<Figures>& profiles, const std::string& text) {
  std::string figures;  // Without a "<", no user's text can end the script.
  for (const char c : Figures(profiles).dump(-1, ' ', false, Figures::error_handler_t::replace))
    figures += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>marey profile {}</title>
<style>
{}</style></head><body>
<noscript><pre>{}</pre></noscript>
{}{}</script>
<script>
"use strict";
{}{}{}{}</script>
</body></html>
)",
                     io::escape_markup(profiles.front()["job"].get<std::string>()), page_file("report.css"),
                     io::escape_markup(text), figures_tag, figures, page_file("elements.js"),
                     page_file("timeline.js"), page_file("tables.js"), page_file("report.js"));
}

Figures read_profile(const Path& path) {
  const std::string file = io::read_text_file(path);
  const std::size_t tag = file.find(figures_tag),
                    begin = tag == std::string::npos ? 0 : tag + figures_tag.size();
  const std::size_t end = tag == std::string::npos ? tag : file.find("</script>", begin);
  Figures profile = Figures::parse(file.substr(begin, end - begin), nullptr, false);
  if (profile.is_array() && !profile.empty()) profile = Figures(profile[0]);
  if (profile.is_object() && profile.value("version", Figures()) > 1)
    throw io::file_error(path, "it is the profile of a later version of Marey");
  if (!has_runs(profile)) {
    throw io::file_error(path,
                         file.find("<title>marey profile") != std::string::npos && tag == std::string::npos
                             ? "this report holds no figures; give the profile.json beside it"
                             : "it is not a whole report.html or profile.json of marey profile");
  }
  return profile;
}

}  // namespace marey::tools
