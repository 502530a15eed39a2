// A control for each row of the job's table of parameters.
#pragma once

#include "viewer/session.hpp"

namespace marey::viewer {

/// Whether a row that is no setting holds words to type, as opposed to names of files.
bool holds_words(const Parameter& row);

void show_settings(Session& session);

}  // namespace marey::viewer
