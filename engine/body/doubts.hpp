// Which frames of a capture to distrust, in words.
#pragma once

#include <string>
#include <vector>

#include "engine/body/pose_row.hpp"

namespace marey {

/// Good fits have 0.8 and more on real footage; a body that is upside down can still come near this.
inline constexpr float doubtful_confidence = 0.7F;
inline constexpr float doubtful_limb_confidence = 0.4F;

class Doubts {
 public:
  /// Rows come in order.
  void add(const PoseRow& row);

  /// A line for each kind of doubt that came up, with its first few stretches of frames.
  [[nodiscard]] std::vector<std::string> describe() const;

 private:
  struct Stretches {
    void add(std::int64_t frame);
    [[nodiscard]] std::string describe() const;

    std::vector<std::pair<std::int64_t, std::int64_t>> listed;  ///< First and last.
    std::int64_t unlisted = 0;
  };

  Stretches nobody_;
  Stretches poor_fit_;
  std::array<Stretches, judged_limbs> limbs_;
};

}  // namespace marey
