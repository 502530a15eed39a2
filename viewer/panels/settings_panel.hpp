// A control for each row of the job's table of parameters.
#pragma once

#include "viewer/session.hpp"

namespace marey::viewer {

/// Whether a parameter that is not a setting takes typed words, as opposed to file names.
bool holds_words(const Parameter& row);

void show_settings(Session& session);

}  // namespace marey::viewer
