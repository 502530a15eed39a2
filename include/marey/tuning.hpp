// A device's profile: what `marey tune` measured and chose for it. It changes speed, never results.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace marey {

/// How frames and results reach a device and come back.
enum class Route {
  pinned,    ///< Copied from page-locked memory.
  pageable,  ///< Copied from ordinary memory.
  shared,    ///< Not copied: kernels work in the host's memory.
};

struct Tuning {
  std::optional<Route> route{};  ///< None: `shared` if the device shares the host's memory, else `pinned`.
  std::map<std::string, std::string> choices{};  ///< By knob. A value that is not on offer is ignored.

  // What `auto` assumes until it has measured.
  double launch_us = 8;
  double crossing_us = 40;  ///< What a transfer of no bytes delays the work behind it.
  double transfer_gb_s = 12;

  std::string origin = "the default";  ///< Where it was found.
  bool is_measured =
      true;  ///< If not, its costs are guesses, and its choices follow a compiler's statistics.

  /// The arithmetic speed by which long launches are cut short. None: a GPU's is measured.
  std::optional<double> gflops{};

  /// With several, the early tasks of a frame run beside the late ones of the frame before.
  int compute_queues = 1;
};

}  // namespace marey
