// Listing devices loads every installed driver, and one that aborts or hangs would take the program with it.
// So a child process tries that first.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>

namespace marey::detail {

/// Calls `load_drivers` if that is safe, and otherwise returns what happened to the child that tried it. No
/// child is needed if the last run with the same drivers and environment got through.
std::string load_drivers_safely(const std::function<void()>& load_drivers,
                                const std::filesystem::path& cache);

/// Runs `work` in a child process. Returns how the child ended and its last words, or nothing if `work`
/// ended.
std::string try_in_child(const std::function<void()>& work, std::chrono::seconds patience);

}  // namespace marey::detail
