// The commands that run on the engine. Each holds its options for as long as the parser does.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/table_options.hpp"
#include "tools/batch/batch.hpp"

namespace marey::cli {

/// Is called when a batch needs its cluster, before it has done anything.
using GetCluster = std::function<tools::Cluster()>;

/// Each gives `command` its options, its help and its callback.
void make_run_command(CLI::App& command, const jobs::KnownJob& job);
void make_view_command(CLI::App& command, const jobs::KnownJob& job,
                       const TableOptions* before_job = nullptr);
void make_profile_command(CLI::App& command, const jobs::KnownJob& job);
void make_batch_command(CLI::App& command, const jobs::KnownJob& job, const GetCluster& get_cluster);

/// All four, for every job that is known.
void add_job_commands(CLI::App& app, const GetCluster& get_cluster);
void add_tune_command(CLI::App& app);
void add_devices_command(CLI::App& app, const std::function<void()>& on_failed_check);

}  // namespace marey::cli
