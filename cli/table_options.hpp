#pragma once

#include <CLI/CLI.hpp>

#include "marey/parameter.hpp"

namespace marey::cli {

/// A command's options, made from rows of parameter tables.
class TableOptions {
 public:
  explicit TableOptions(CLI::App& command) : command_(command) {}

  void add(const Parameters& parameters, const std::string& group = "Options");

  /// After parsing: the words that the user gave, by parameter.
  [[nodiscard]] std::map<std::string, std::vector<std::string>> given() const;

  /// Sets those of `parameters` that were given.
  void apply_to(const Parameters& parameters) const;

 private:
  CLI::App& command_;
  std::map<std::string, CLI::Option*> options_;
};

}  // namespace marey::cli
