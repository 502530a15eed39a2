// The panels that keep no state of their own: settings, layers, transport and messages.
#pragma once

#include "viewer/frame/input_queue.hpp"
#include "viewer/session.hpp"

namespace marey::viewer {

/// Whether a parameter that is not a setting takes typed words, as opposed to file names.
bool holds_words(const Parameter& row);

/// A heading that the user can fold. Returns whether it is open.
bool section(Session& session, const std::string& name);

void show_settings(Session& session);

/// Each layer with its switch, and with the controls of its type of data.
void show_layers(Session& session);

/// The frame's tables, such as its people.
void show_tables(Session& session);

/// Keeping a result as A, and how B differs from it.
void show_comparison(Session& session);

/// Play, pause, step, the scrubber and the loop.
void show_transport(Session& session);

void press_transport_keys(Session& session, const Input& input);

/// An error or a warning, if there is one, in a strip that it takes off the top of `area`.
void show_banner(Session& session, ImRect& area);

/// In place of pictures, while there are none.
void show_placeholder(const Session& session, ImRect area);

/// The frame and how far it can be trusted, the latest note, and the viewer's statistics.
void show_status_line(Session& session, const std::string& renderer, ImRect area);

void show_keys();

}  // namespace marey::viewer
