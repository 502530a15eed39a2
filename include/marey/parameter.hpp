// A job's one table of parameters. Its command-line options, `--help`, settings files, report, controls in
// the viewer and Python keywords all come from it.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace marey {

struct Parameter {
  using Value = std::variant<bool, int, double, std::string, std::vector<std::string>>;

  enum class Role {
    setting,        ///< Changes the result, and may stand in a settings file.
    optional_file,  ///< A file, or another thing that belongs to one run.
    required_file,
    operand,  ///< A required file that is given without its name.
  };

  /// What the command line, the tools, the viewer and Python need to know of a parameter.
  enum Trait : unsigned {
    path = 1U << 0,
    output = 1U << 1,         ///< It names a file that the job writes, or says only how that is written.
    main_output = 1U << 2,    ///< `batch`, `profile` and the viewer choose it by themselves.
    diagnostic = 1U << 3,     ///< It names a report or a trace, which a call on arrays can write too.
    keeps_results = 1U << 4,  ///< `batch` does no item again when it changes.
    picks_frames = 1U << 5,   ///< It has no meaning for a caller who hands over each frame.
    per_input = 1U << 6,      ///< The viewer clears it when another input is dropped on the window.
    takes_image = 1U << 7,    ///< A clip for which one image will do.
    // What its words or its files hold.
    points = 1U << 8,
    numbers = 1U << 9,
    frame_range = 1U << 10,
    value_range = 1U << 11,
    rig = 1U << 12,          ///< Reading it may take further files.
    corrections = 1U << 13,  ///< Poses, which the viewer edits.
    // These and `points` can be drawn in the viewer.
    region_mask = 1U << 14,  ///< An image that is black where the job should not look.
    box = 1U << 15,          ///< X,Y,W,H in pixels.
    scribbles = 1U << 16,    ///< An image with green strokes on an object, and red ones beside it.

    placement = 1U << 17,  ///< It says where tasks run, and may stand in a settings file whatever its role.
  };

  std::string name;
  std::string help;
  std::string unit{};  ///< Of a number; else what stands for the value in `--help`.
  Role role = Role::setting;
  unsigned traits = 0;
  double min = 0;
  double max = 0;
  std::vector<std::string> choices{};
  std::function<Value()> get{};
  std::function<void(const Value&)> set{};
  int stride = 1;              ///< Between the whole numbers that a slider offers.
  bool is_float = false;       ///< Its number is kept in single precision.
  bool may_be_auto = false;    ///< It holds a whole number, or the word "auto".
  int first_manual_value = 0;  ///< What a control offers in place of "auto".
  std::string group{};  ///< The heading that the viewer folds it under. Settings with none stand on top.

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
  [[nodiscard]] Parameter with(unsigned more_traits) const {
    Parameter copy = *this;
    copy.traits |= more_traits;
    return copy;
  }
  [[nodiscard]] Parameter in_group(std::string heading) const {
    Parameter copy = *this;
    copy.group = std::move(heading);
    return copy;
  }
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

/// Each of these makes a parameter that is bound to `target`, whose present value is the default.
namespace option {

/// A switch, for a bool. The others build on it.
template <class T>
Parameter plain(std::string name, T& target, std::string help) {
  using Stored = std::conditional_t<std::is_floating_point_v<T>, double, T>;
  return {
      .name = std::move(name),
      .help = std::move(help),
      .get = [&target] { return Parameter::Value(static_cast<Stored>(target)); },
      .set = [&target](const Parameter::Value& value) { target = static_cast<T>(std::get<Stored>(value)); },
      .is_float = std::is_same_v<T, float>};
}

/// An int, a float or a double.
template <class T>
Parameter number(std::string name, T& target, double min, double max, std::string unit, std::string help) {
  Parameter parameter = plain(std::move(name), target, std::move(help));
  parameter.unit = std::move(unit);
  parameter.min = min;
  parameter.max = max;
  return parameter;
}

/// A whole number that the job finds by itself while it is "auto", which leaves `target` empty.
Parameter number_or_auto(std::string name, std::optional<int>& target, int min, int max,
                         int first_manual_value, std::string unit, std::string help);

/// `choices` name the enumerators in their order, in lower case.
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

/// A string, or a vector of them, that belongs to one run and names no file.
template <class T>
Parameter text(std::string name, T& target, Parameter::Role role, std::string placeholder, std::string help) {
  Parameter parameter = plain(std::move(name), target, std::move(help));
  parameter.unit = std::move(placeholder);
  parameter.role = role;
  return parameter;
}

/// A file that the job reads.
template <class T>
Parameter file(std::string name, T& target, Parameter::Role role, std::string placeholder, std::string help) {
  return text(std::move(name), target, role, std::move(placeholder), std::move(help)).with(Parameter::path);
}

/// A file that the job writes if it is asked to.
template <class T>
Parameter output(std::string name, T& target, std::string placeholder, std::string help) {
  return file(std::move(name), target, Parameter::Role::optional_file, std::move(placeholder),
              std::move(help))
      .with(Parameter::output);
}

/// The clip that is typed straight after the command.
inline Parameter input(std::string& target) {
  return file("input", target, Parameter::Role::operand, "INPUT",
              "a video, a folder of images, a quoted glob or an image");
}

/// `--out`, the job's main result.
template <class T>
Parameter out(T& target, std::string placeholder, std::string help,
              Parameter::Role role = Parameter::Role::required_file) {
  return file("out", target, role, std::move(placeholder), std::move(help))
      .with(Parameter::output | Parameter::main_output | Parameter::per_input);
}

}  // namespace option
}  // namespace marey
