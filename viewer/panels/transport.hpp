#pragma once

#include "viewer/frame/input_queue.hpp"
#include "viewer/session.hpp"

namespace marey::viewer {

/// Play, pause, step, the scrubber and the loop.
void show_transport(Session& session);

void press_transport_keys(Session& session, const Input& input);

}  // namespace marey::viewer
