// The HTML report: the files of page/ and the figures, as one file.
#pragma once

#include "tools/profile/figures.hpp"

namespace marey::tools {

/// The first profile is the report's own. `text` is for a browser that runs no scripts.
std::string html_report(const std::vector<Figures>& profiles, const std::string& text);

/// Reads a report, which has timelines, or a profile.json.
Figures read_profile(const Path& path);

}  // namespace marey::tools
