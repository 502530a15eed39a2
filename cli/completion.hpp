// Help with typing commands.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>

namespace marey::cli {

/// After a parse that failed: if a command or an option is unknown, says which and names the nearest.
std::optional<std::string> describe_unknown_word(CLI::App& app);

/// A script for bash.
std::string completion_script(CLI::App& app);

}  // namespace marey::cli
