// What the viewer tells the user in words.
#pragma once

#include "viewer/session.hpp"

namespace marey::viewer {

/// An error or a warning, if there is one, in a strip that it takes off the top of `area`.
void show_banner(Session& session, ImRect& area);

/// In place of pictures, while there are none.
void show_placeholder(const Session& session, ImRect area);

/// The frame and how far it can be trusted, the latest note, and the viewer's statistics.
void show_status_line(Session& session, const std::string& renderer, ImRect area);

void show_keys();

}  // namespace marey::viewer
