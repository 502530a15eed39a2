#pragma once

#include <map>
#include <string_view>

namespace marey {

/// The text of every file in profiles/, by its path from the project's root.
const std::map<std::string_view, std::string_view>& shipped_profiles();

}  // namespace marey
