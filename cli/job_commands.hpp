// The commands that run on the engine. Each holds its options for as long as the parser does.
#pragma once

#include <CLI/CLI.hpp>

namespace marey::cli {

/// One for each job, and `profile` with one for each job that has frames.
void add_job_commands(CLI::App& app);

void add_view_command(CLI::App& app);
void add_tune_command(CLI::App& app);

}  // namespace marey::cli
