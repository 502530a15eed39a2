#pragma once

#include <deque>

#include "scheduler/policy/layout.hpp"
#include "scheduler/runtime/order.hpp"

namespace marey::detail {

/// All that it takes to redo a pipeline's work when a device is lost with its memory: the state at some
/// recent frame, and the orders from there on.
struct Journal {
  explicit Journal(const Work& work);

  /// Whether the orders that have run hold enough memory to be worth a new copy of the state.
  [[nodiscard]] bool wants_checkpoint() const;

  void drop_orders_before(std::int64_t number);
  void drop_orders_that_ran();

  States states;  ///< One that is missing is all zero bytes.
  std::deque<std::shared_ptr<Order>> orders;

 private:
  std::size_t max_orders_;
};

}  // namespace marey::detail
