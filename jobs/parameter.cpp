#include "marey/parameter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "io/files.hpp"

namespace marey {
namespace {

template <class Number>
Number parse_in_range(const Parameter& parameter, const std::string& word) {
  Number number{};
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error == std::errc{} && stop == word.data() + word.size() && number >= parameter.min &&
      number <= parameter.max) {
    return number;
  }
  throw UsageError(fmt::format("{} is '{}', but must be a {} from {} to {}{}", parameter.name, word,
                               std::is_integral_v<Number> ? "whole number" : "number", parameter.min,
                               parameter.max, parameter.may_be_auto ? ", or auto" : ""));
}

}  // namespace

Parameter option::number_or_auto(std::string name, std::optional<int>& target, int min, int max,
                                 int first_manual_value, std::string unit, std::string help) {
  return {
      .name = std::move(name),
      .help = std::move(help),
      .unit = std::move(unit),
      .min = static_cast<double>(min),
      .max = static_cast<double>(max),
      .get = [&target] { return target ? Parameter::Value(*target) : Parameter::Value(std::string("auto")); },
      .set =
          [&target](const Parameter::Value& value) {
            const int* number = std::get_if<int>(&value);
            target = number != nullptr ? std::optional(*number) : std::nullopt;
          },
      .may_be_auto = true,
      .first_manual_value = first_manual_value};
}

void Parameter::assign(const std::vector<std::string>& words) const {
  if (std::ranges::count(words, "") > 0) throw UsageError(name + " is empty");
  const Value present = get();
  if (std::holds_alternative<std::vector<std::string>>(present)) return set(words);
  if (words.size() != 1) throw UsageError(fmt::format("{} takes one value, not {}", name, words.size()));
  const std::string& word = words.front();
  if (may_be_auto && io::lower_case(word) == "auto") return set(std::string("auto"));
  if (may_be_auto || std::holds_alternative<int>(present)) return set(parse_in_range<int>(*this, word));
  if (std::holds_alternative<double>(present)) return set(parse_in_range<double>(*this, word));

  const bool is_switch = std::holds_alternative<bool>(present);
  const auto allowed = is_switch ? std::vector<std::string>{"true", "false"} : choices;
  if (allowed.empty()) return set(word);
  const std::string chosen = io::lower_case(word);
  if (std::ranges::count(allowed, chosen) == 0) {
    throw UsageError(fmt::format("{} is '{}', but must be one of {}", name, word, fmt::join(allowed, ", ")));
  }
  set(is_switch ? Value(chosen == "true") : Value(chosen));
}

std::vector<std::string> Parameter::words() const {
  const Value present = get();
  if (const auto* list = std::get_if<std::vector<std::string>>(&present)) return *list;
  if (const auto* text = std::get_if<std::string>(&present))
    return text->empty() ? std::vector<std::string>() : std::vector{*text};
  if (const auto* is_on = std::get_if<bool>(&present)) return {fmt::to_string(*is_on)};
  if (const auto* whole = std::get_if<int>(&present)) return {fmt::to_string(*whole)};
  // A float that was set to 0.1 reads back as 0.10000000149.
  const double real = std::get<double>(present);
  return {is_float ? fmt::to_string(static_cast<float>(real)) : fmt::to_string(real)};
}

std::string Parameter::describe_values() const {
  const Value present = get();
  if (!choices.empty())
    return fmt::format("{}; default {}", fmt::join(choices, ", "), std::get<std::string>(present));
  if (min == max) return "";
  if (may_be_auto) return fmt::format("{} to {} {}, or auto; default {}", min, max, unit, words().front());
  const double value =
      std::holds_alternative<int>(present) ? std::get<int>(present) : std::get<double>(present);
  return fmt::format("{} to {}{}{}; default {:g}", min, max, unit.empty() ? "" : " ", unit, value);
}

}  // namespace marey
