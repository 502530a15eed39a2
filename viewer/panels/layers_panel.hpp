#pragma once

#include "viewer/session.hpp"

namespace marey::viewer {

/// Each layer with its switch, and with the controls of its type of data.
void show_layers(Session& session);

/// Keeping a result as A, and how B differs from it.
void show_comparison(Session& session);

}  // namespace marey::viewer
