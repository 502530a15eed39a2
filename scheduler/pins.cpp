#include "scheduler/pins.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "marey/error.hpp"

namespace marey {

void require_pinned_tasks(const std::map<std::string, Place>& pins, const std::set<std::string>& tasks) {
  for (const auto& pin : pins) {
    if (std::ranges::none_of(tasks, [&](const std::string& task) { return pin_names_task(pin.first, task); }))
      throw UsageError(fmt::format("cannot pin '{}': the tasks are {}", pin.first, fmt::join(tasks, ", ")));
  }
}

}  // namespace marey
