#pragma once

#include <map>
#include <memory>

#include "io/rigs/entries.hpp"

namespace marey::io {

/// Values under keys of any letter case. A value is flattened to its words, whatever syntax it came from.
class Fields {
 public:
  using Words = std::vector<std::string>;

  /// Alternative spellings of one key, the preferred first. Each also matches without its underscores.
  using Spellings = std::vector<std::string>;

  void add(std::string_view key, Words words);

  /// A group is a value that has keys of its own.
  void add_group(std::string_view key, Fields group);

  /// Null if there is none.
  [[nodiscard]] const Fields* group(const FileLocation& place, const std::string& lower_key) const;
  [[nodiscard]] std::vector<std::string> group_keys() const;

  /// Null if there is none.
  [[nodiscard]] const Words* find(const FileLocation& place, const Spellings& key) const;

  /// Empty if there is none.
  [[nodiscard]] std::string text(const FileLocation& place, const Spellings& key) const;
  [[nodiscard]] std::vector<double> numbers(const FileLocation& place, const Spellings& key) const;

  [[nodiscard]] std::vector<double> required_numbers(const FileLocation& place, const Spellings& key) const;
  [[nodiscard]] double required_number(const FileLocation& place, const Spellings& key) const;

  [[nodiscard]] bool flag(const FileLocation& place, const Spellings& key, bool otherwise = false) const;

 private:
  std::multimap<std::string, Words> values_;
  std::multimap<std::string, std::shared_ptr<const Fields>> groups_;
};

}  // namespace marey::io
