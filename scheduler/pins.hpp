#pragma once

#include <map>
#include <set>
#include <string>

#include "marey/report.hpp"

namespace marey {

/// A pin names a task in full, or without the loops that it is in.
inline bool pin_names_task(const std::string& pin, const std::string& task) {
  return task == pin || task.ends_with("/" + pin);
}

/// Throws a UsageError that lists the tasks if a pin names none of them.
void require_pinned_tasks(const std::map<std::string, Place>& pins, const std::set<std::string>& tasks);

}  // namespace marey
