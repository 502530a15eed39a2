// A job's one table of parameters. Command-line options, the settings file and the report come from it.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/files.hpp"

namespace marey {

struct Parameter {
  using Value = std::variant<bool, int, double, std::string, std::vector<std::string>>;

  enum class Role {
    setting,        ///< Changes the result, and may stand in a settings file.
    optional_file,  ///< A file, or another thing that belongs to one run.
    required_file,
    operand,  ///< A required file that is given without its name.
  };

  std::string name;
  std::string help;
  std::string unit{};
  Role role = Role::setting;
  double least = 0;
  double most = 0;
  std::vector<std::string> choices{};
  std::function<Value()> get{};
  std::function<void(const Value&)> set{};
  int stride = 1;          ///< Between the whole numbers that a slider offers.
  bool is_output = false;  ///< It names a file that the job writes, or says only how that is written.
  bool is_path = false;
  bool is_float = false;       ///< Its number is kept in single precision.
  bool may_be_auto = false;    ///< It holds a whole number, or the word "auto".
  int first_manual_value = 0;  ///< What a control offers in place of "auto".

  [[nodiscard]] bool is_required() const { return role == Role::operand || role == Role::required_file; }
  [[nodiscard]] bool is_list() const { return std::holds_alternative<std::vector<std::string>>(get()); }

  /// Sets the parameter from words as they are typed. Throws a UsageError that says what is allowed.
  void assign(const std::vector<std::string>& words) const;

  /// The words that `assign` would take to give the present value; none for a file that is not given.
  [[nodiscard]] std::vector<std::string> words() const;

  /// The range or the choices, and the present value, for help texts.
  [[nodiscard]] std::string describe_values() const;
};

using Parameters = std::vector<Parameter>;

/// A table row that is bound to `target`, whose present value is the default.
template <class T>
Parameter bound(std::string name, T& target, std::string help) {
  using Stored = std::conditional_t<std::is_floating_point_v<T>, double, T>;
  return {
      .name = std::move(name),
      .help = std::move(help),
      .get = [&target] { return Parameter::Value(static_cast<Stored>(target)); },
      .set = [&target](const Parameter::Value& value) { target = static_cast<T>(std::get<Stored>(value)); },
      .is_float = std::is_same_v<T, float>};
}

template <class T>
Parameter number(std::string name, T& target, double least, double most, std::string unit, std::string help) {
  Parameter parameter = bound(std::move(name), target, std::move(help));
  parameter.unit = std::move(unit);
  parameter.least = least;
  parameter.most = most;
  return parameter;
}

/// A whole number that the job finds by itself while it is "auto", which leaves `target` empty.
Parameter number_or_auto(std::string name, std::optional<int>& target, int min, int max,
                         int first_manual_value, std::string unit, std::string help);

/// Text that belongs to one run, and names no file.
template <class T>
Parameter phrase(std::string name, T& target, Parameter::Role role, std::string placeholder,
                 std::string help) {
  Parameter parameter = bound(std::move(name), target, std::move(help));
  parameter.unit = std::move(placeholder);
  parameter.role = role;
  return parameter;
}

template <class T>
Parameter file(std::string name, T& target, Parameter::Role role, std::string placeholder, std::string help) {
  Parameter parameter = phrase(std::move(name), target, role, std::move(placeholder), std::move(help));
  parameter.is_path = true;
  return parameter;
}

inline Parameter for_output(Parameter parameter) {
  parameter.is_output = true;
  return parameter;
}

template <class T>
Parameter output(std::string name, T& target, Parameter::Role role, std::string placeholder,
                 std::string help) {
  return for_output(file(std::move(name), target, role, std::move(placeholder), std::move(help)));
}

/// `choices` name the enumerators in their order.
template <class Enum>
Parameter choice(std::string name, Enum& target, const std::vector<std::string>& choices, std::string help) {
  return {
      .name = std::move(name),
      .help = std::move(help),
      .choices = choices,
      .get = [&target, choices] { return Parameter::Value(choices.at(static_cast<std::size_t>(target))); },
      .set =
          [&target, choices](const Parameter::Value& value) {
            target =
                static_cast<Enum>(std::ranges::find(choices, std::get<std::string>(value)) - choices.begin());
          }};
}

/// Throws a UsageError that names the nearest of the job's options if none has this name.
const Parameter& find_parameter(const Parameters& parameters, const std::string& name,
                                const std::string& job);

/// All settings among them, as the file that `read_settings` reads.
std::string settings_as_toml(const Parameters& parameters);

/// Sets parameters from a TOML file of `name = value` lines.
void read_settings(const Path& path, const Parameters& parameters);

}  // namespace marey
