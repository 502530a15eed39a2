#include "cli/table_options.hpp"

#include <fmt/format.h>

namespace marey::cli {

void TableOptions::add(const Parameters& parameters, const std::string& group) {
  using Role = Parameter::Role;
  for (const Parameter& parameter : parameters) {
    const Parameter::Value value = parameter.get();
    const std::string values = parameter.describe_values();
    const std::string help = values.empty() ? parameter.help : fmt::format("{} ({})", parameter.help, values);
    const std::string name = (parameter.role == Role::operand ? "" : "--") + parameter.name;
    CLI::Option* option = nullptr;
    if (std::holds_alternative<bool>(value)) {
      option = command_.add_flag(name)->description(help)->take_last();
    } else {
      option = command_.add_option(name, help);
      option->type_name(parameter.role != Role::setting ? parameter.unit
                        : parameter.choices.empty()     ? "N"
                                                        : "NAME");
      if (!std::holds_alternative<std::vector<std::string>>(value)) {
        if (parameter.role == Role::setting) option->take_last();  // A second file is an error.
      } else if (parameter.unit.ends_with("...")) {
        option->expected(1, -1)->allow_extra_args()->take_all();
      } else {
        option->take_all();
      }
    }
    option->group(group)->required(parameter.is_required());
    options_[parameter.name] = option;
  }
}

std::map<std::string, std::vector<std::string>> TableOptions::given() const {
  std::map<std::string, std::vector<std::string>> words;
  for (const auto& [name, option] : options_) {
    if (option->count() > 0) words[name] = option->reduced_results();
  }
  return words;
}

void TableOptions::apply_to(const Parameters& parameters) const {
  const auto words = given();
  for (const Parameter& parameter : parameters) {
    if (words.contains(parameter.name)) parameter.assign(words.at(parameter.name));
  }
}

}  // namespace marey::cli
