#pragma once

#include "tools/batch/batch.hpp"

namespace marey::cli {

/// All of `marey`, with its name as the first of the `arguments`. Returns the exit status. Without a
/// `cluster`, `batch --scheduler` replaces this process with the Python package, which calls this again with
/// one.
int marey_main(const std::vector<std::string>& arguments, const tools::Cluster& cluster = {});

/// `job_main`, for a program that a shell starts with `command`.
int own_job_main(const std::string& command, const std::vector<std::string>& arguments, const MakeJob& make);

}  // namespace marey::cli
