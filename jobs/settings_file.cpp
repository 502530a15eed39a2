#include "jobs/settings_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <sstream>

#include "io/text.hpp"
#include "io/toml_file.hpp"

namespace marey::jobs {
namespace {

constexpr int settings_version = 1;

std::string word_of(const toml::node& node) {
  if (node.is_string()) return *node.value<std::string>();
  if (node.is_boolean()) return *node.value<bool>() ? "true" : "false";
  if (node.is_integer()) return fmt::to_string(node.as_integer()->get());
  return node.is_number() ? fmt::format("{}", node.value_or(0.0)) : "a list or table";
}

std::vector<std::string> words_of(const toml::node& node, const Parameter& parameter) {
  const toml::array* list = node.as_array();
  if (list == nullptr || !parameter.is_list()) return {word_of(node)};
  std::vector<std::string> words;
  for (const toml::node& item : *list) words.push_back(word_of(item));
  return words;
}

std::string value_as_toml(const Parameter& parameter) {
  std::vector<std::string> words = parameter.words();
  if (!parameter.is_list() && !std::holds_alternative<std::string>(parameter.get())) return words.front();
  for (std::string& word : words) {
    const toml::value<std::string> text(word);
    std::ostringstream quoted;
    quoted << toml::toml_formatter(text, toml::format_flags::allow_unicode_strings);
    word = quoted.str();
  }
  return parameter.is_list() ? fmt::format("[{}]", fmt::join(words, ", ")) : words.front();
}

}  // namespace

std::string settings_as_toml(const Parameters& parameters) {
  std::string text = fmt::format("version = {}\n", settings_version);
  for (const Parameter& parameter : parameters) {
    if (!is_kept_in_settings(parameter) || (parameter.words().empty() && !parameter.is_list())) continue;
    text += fmt::format("{:32}  # {}\n", parameter.name + " = " + value_as_toml(parameter), parameter.help);
  }
  return text;
}

void read_settings(const Path& path, const Parameters& parameters) {
  const toml::table table = io::read_toml(path);
  io::require_version(path, table, settings_version);
  std::set<std::string> seen;
  for (const auto& [key, node] : table) {
    std::string name = io::lower_case(std::string(key.str()));
    std::ranges::replace(name, '_', '-');
    if (name == "version") continue;
    const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
    try {
      if (parameter == parameters.end()) {
        std::vector<std::string> known;
        for (const Parameter& other : parameters) {
          if (is_kept_in_settings(other)) known.push_back(other.name);
        }
        throw UsageError(fmt::format("'{}' is not among this job's settings; the nearest is '{}'{}",
                                     key.str(), io::nearest_name(name, known),
                                     node.is_table() ? ", and settings stand under no [heading]" : ""));
      }
      if (!is_kept_in_settings(*parameter))
        throw UsageError(fmt::format("'{}' belongs to one run, so give it as --{}", key.str(), name));
      if (!seen.insert(name).second) throw UsageError(name + " is given twice");
      parameter->assign(words_of(node, *parameter));
    } catch (const UsageError& error) {
      throw io::file_error(path, fmt::format("line {}: {}", node.source().begin.line, error.what()));
    }
  }
}

}  // namespace marey::jobs
