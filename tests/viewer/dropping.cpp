#include "tests/viewer/dropping.hpp"

#include <xcb/xcb.h>

namespace marey::test {
namespace {

template <class Reply>
auto owned(Reply* reply) {
  if (reply == nullptr) throw Error("the display does not answer");
  return std::unique_ptr<Reply, decltype(&std::free)>(reply, std::free);
}

}  // namespace

// The XDND protocol: announce the type, drop, and hand the list over when the target asks for it.
void drop_files(const Desktop& desktop, const std::vector<Path>& files) {
  const std::unique_ptr<xcb_connection_t, decltype(&xcb_disconnect)> connection(
      xcb_connect(desktop.name().c_str(), nullptr), xcb_disconnect);
  xcb_connection_t* x = connection.get();
  const auto atom = [x](std::string_view name) {
    return owned(xcb_intern_atom_reply(x, xcb_intern_atom(x, 0, name.size(), name.data()), nullptr))->atom;
  };
  const xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(x)).data->root;
  const xcb_window_t target = owned(xcb_query_pointer_reply(x, xcb_query_pointer(x, root), nullptr))->child;
  const xcb_window_t source = xcb_generate_id(x);
  xcb_create_window(x, 0, source, root, 0, 0, 1, 1, 0, XCB_WINDOW_CLASS_INPUT_ONLY, 0, 0, nullptr);
  xcb_set_selection_owner(x, source, atom("XdndSelection"), XCB_CURRENT_TIME);

  const auto tell = [&](const char* what, std::uint32_t second, std::uint32_t third) {
    xcb_client_message_event_t message{XCB_CLIENT_MESSAGE, 32, 0, target, atom(what), {}};
    std::ranges::copy(std::array{source, second, third}, message.data.data32);
    xcb_send_event(x, 0, target, 0, reinterpret_cast<const char*>(&message));
    xcb_flush(x);
  };
  tell("XdndEnter", 5U << 24, atom("text/uri-list"));
  tell("XdndDrop", 0, XCB_CURRENT_TIME);

  std::string list;
  for (const Path& file : files) list += "file://" + file.string() + "\r\n";
  for (;;) {
    const auto event = owned(xcb_wait_for_event(x));
    const int type = event->response_type & 0x7f;
    if (type == XCB_CLIENT_MESSAGE) return;  // XdndFinished.
    if (type != XCB_SELECTION_REQUEST) continue;
    const auto& asked = *reinterpret_cast<const xcb_selection_request_event_t*>(event.get());
    xcb_change_property(x, XCB_PROP_MODE_REPLACE, asked.requestor, asked.property, asked.target, 8,
                        list.size(), list.data());
    const std::array<xcb_selection_notify_event_t, 2> answer{
        // An event is sent as 32 bytes.
        {{XCB_SELECTION_NOTIFY, 0, 0, asked.time, asked.requestor, asked.selection, asked.target,
          asked.property}}};
    xcb_send_event(x, 0, asked.requestor, 0, reinterpret_cast<const char*>(answer.data()));
    xcb_flush(x);
  }
}

}  // namespace marey::test
