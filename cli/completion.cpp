#include "cli/completion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/text.hpp"
#include "jobs/request.hpp"

namespace marey::cli {
namespace {

using Names = std::vector<std::string>;

std::vector<CLI::App*> commands_in(CLI::App& app) {
  return app.get_subcommands([](const CLI::App* /*command*/) { return true; });
}

Names command_names(CLI::App& app) {
  Names names;
  for (const CLI::App* command : commands_in(app)) names.push_back(command->get_name());
  return names;
}

Names option_names(CLI::App& app) {
  Names names;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  return names;
}

void add_commands(CLI::App& app, const std::string& path, std::string& cases) {
  cases += fmt::format("      '{}') commands='{}' options='{}' ;;\n", path,
                       fmt::join(command_names(app), " "), fmt::join(option_names(app), " "));
  for (CLI::App* command : commands_in(app)) add_commands(*command, path + " " + command->get_name(), cases);
}

std::string value_cases() {
  std::string cases = "    *' --device') words='auto all none' ;;\n";
  const auto add = [&](const std::string& job, const Parameters& parameters) {
    for (const Parameter& parameter : parameters) {
      if (!parameter.choices.empty())
        cases += fmt::format("    *'{} --{}') words='{}' ;;\n", job, parameter.name,
                             fmt::join(parameter.choices, " "));
    }
  };
  add("", jobs::RunOptions().parameters());
  for (const jobs::KnownJob& job : jobs::known_jobs()) add(" " + job.about.name, job.make()->parameters());
  return cases;
}

}  // namespace

std::optional<std::string> describe_unknown_word(CLI::App& app) {
  for (const std::string& word : app.remaining()) {
    const bool is_option = word.starts_with("--");
    const Names known = is_option ? option_names(app) : command_names(app);
    const std::string name = word.substr(0, word.find('='));
    if (known.empty() || word == "--" || (!is_option && !app.get_subcommands().empty())) continue;
    return fmt::format("{} has no {} '{}'; the nearest is '{}'", app.get_name(),
                       is_option ? "option" : "command", name, io::nearest_name(name, known));
  }
  return app.get_subcommands().empty() ? std::nullopt : describe_unknown_word(*app.get_subcommands().front());
}

std::string completion_script(CLI::App& app) {
  std::string commands;
  add_commands(app, "marey", commands);
  return fmt::format(R"(# bash completion for marey
_marey() {{
  local typed=${{COMP_WORDS[COMP_CWORD]}} path=marey commands options words i
  for ((i = 1; ; ++i)); do
    case $path in
{}    esac
    ((i < COMP_CWORD)) && [[ " $commands " == *" ${{COMP_WORDS[i]}} "* ]] || break
    path+=" ${{COMP_WORDS[i]}}"
  done
  ((i < COMP_CWORD)) || words=$commands
  case "$path ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}  esac
  [[ $typed != -* ]] || words=$options
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _marey marey
)",
                     commands, value_cases());
}

}  // namespace marey::cli
