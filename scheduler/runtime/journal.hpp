#pragma once

#include <deque>

#include "scheduler/policy/layout.hpp"
#include "scheduler/runtime/frame_request.hpp"

namespace marey::detail {

/// What is needed to redo a pipeline's work when a device is lost with its memory: the state at some
/// recent frame, and the requests from there on.
struct Journal {
  explicit Journal(const Work& work);

  /// Whether the finished requests hold enough memory to be worth a new copy of the state.
  [[nodiscard]] bool wants_checkpoint() const;

  void drop_requests_before(std::int64_t number);
  void drop_finished_requests();

  States states;  ///< One that is missing is all zero bytes.
  std::deque<std::shared_ptr<FrameRequest>> requests;

 private:
  std::size_t max_requests_;
};

}  // namespace marey::detail
