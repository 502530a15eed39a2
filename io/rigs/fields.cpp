#include "io/rigs/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/text.hpp"

namespace marey::io {

void Fields::add(std::string_view key, Words words) {
  values_.emplace(lower_case(std::string(key)), std::move(words));
}

void Fields::add_group(std::string_view key, Fields group) {
  groups_.emplace(lower_case(std::string(key)), std::make_shared<const Fields>(std::move(group)));
}

const Fields* Fields::group(const FileLocation& place, const std::string& lower_key) const {
  if (groups_.count(lower_key) > 1) throw place.fault(lower_key + " is given twice");
  const auto found = groups_.find(lower_key);
  return found != groups_.end() ? found->second.get() : nullptr;
}

std::vector<std::string> Fields::group_keys() const {
  std::vector<std::string> keys;
  for (const auto& [key, group] : groups_) keys.push_back(key);
  return keys;
}

const Fields::Words* Fields::find(const FileLocation& place, const Spellings& key) const {
  for (const std::string& spelling : key) {
    std::string name = lower_case(spelling);
    if (!values_.contains(name)) std::erase(name, '_');
    if (values_.count(name) > 1) throw place.fault(spelling + " is given twice");
    if (const auto found = values_.find(name); found != values_.end()) return &found->second;
  }
  return nullptr;
}

std::string Fields::text(const FileLocation& place, const Spellings& key) const {
  const Words* words = find(place, key);
  return words != nullptr ? fmt::to_string(fmt::join(*words, " ")) : "";
}

std::vector<double> Fields::numbers(const FileLocation& place, const Spellings& key) const {
  const Words* words = find(place, key);
  if (words == nullptr) return {};
  return place.numbers(key[0], std::vector<std::string_view>(words->begin(), words->end()));
}

std::vector<double> Fields::required_numbers(const FileLocation& place, const Spellings& key) const {
  if (find(place, key) == nullptr) throw place.fault(fmt::format("it has no {}", fmt::join(key, " or ")));
  return numbers(place, key);
}

double Fields::required_number(const FileLocation& place, const Spellings& key) const {
  const std::vector<double> values = required_numbers(place, key);
  if (values.size() != 1) throw place.fault(key[0] + " must be one number");
  return values[0];
}

bool Fields::flag(const FileLocation& place, const Spellings& key, bool otherwise) const {
  const std::string word = lower_case(text(place, key));
  if (word.empty()) return otherwise;
  const auto number = parse_number(word, false);
  if (word == "true" || word == "yes" || number == 1) return true;
  if (word == "false" || word == "no" || number == 0) return false;
  throw place.fault(key[0] + " must be true or false");
}

}  // namespace marey::io
