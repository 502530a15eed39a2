#pragma once

#include <string>

namespace marey {

/// A pin names a task in full, or without the loops that it is in.
inline bool pin_names_task(const std::string& pin, const std::string& task) {
  return task == pin || task.ends_with("/" + pin);
}

}  // namespace marey
