// A placed graph as the steps that one frame takes, with the transfers that its data implies.
#pragma once

#include "marey/trace.hpp"
#include "scheduler/policy/layout.hpp"

namespace marey::detail {

/// The unit that the executor orders: a host task, a transfer, or a run of one device's tasks that needs
/// nothing from elsewhere in between and is therefore enqueued at once.
struct Step {
  struct Link {
    int step;
    int lag;  ///< 1 when the link crosses to the neighbouring frame.
    friend bool operator==(Link, Link) = default;
  };
  struct Call {
    int task;
    Part part;
  };

  Activity activity = Activity::host;
  Site site = host_site;
  std::vector<Call> calls{};

  int value = -1;  ///< What a transfer moves, and which of its bytes.
  std::size_t first_byte = 0;
  std::size_t bytes = 0;
  int for_task = -1;  ///< The first to read an upload, or the one that wrote a download.

  int queue = 0;  ///< Which of its device's compute queues a run of tasks takes.

  std::vector<int> device_outputs{};  ///< Those that are complete on the device after this step.

  std::vector<Link> needs{};
  std::vector<Link> feeds{};
  bool awaited = false;  ///< The host must see this command end, not merely enqueue it.
};

/// Where a value needs memory.
struct Residence {
  std::uint64_t sites = 0;             ///< A bit for each.
  bool is_shared_with_caller = false;  ///< Its host memory is an input's or a result's.
  bool leaves_its_step = false;        ///< Otherwise one device buffer serves all frames in flight.
  bool is_carried = false;             ///< The next frame reads it.
  bool is_split = false;               ///< Several sites write it, and it is assembled on the host.
  int host_reader = -1;                ///< A task that reads it on the host, if any.
  int reads = 0;                       ///< By the tasks of one frame.

  [[nodiscard]] bool at(Site site) const { return (sites >> site & 1) != 0; }
  [[nodiscard]] bool on_a_device() const { return sites > 1; }
};

struct Schedule {
  /// `compute_queues` is by site. One that it leaves out has one.
  Schedule(const Work& work, const Assignment& assignment, const std::vector<int>& compute_queues = {});

  std::vector<Residence> residences;  ///< By value.
  std::vector<Step> steps;
};

}  // namespace marey::detail
