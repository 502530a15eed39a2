// Finding the people in a frame's views whom nobody is following yet.
#pragma once

#include "engine/keypoints/estimator.hpp"

namespace marey::keypoints {

/// The landmark network's chance that someone is there, below which its points are noise.
inline constexpr float min_presence = 0.5F;

/// `pose_distance` below which two poses are of one person.
inline constexpr float same_person_distance = 0.08F;

/// The squares that the detector looks at. It finds people who are about upright, and a third of a square or
/// more in height.
enum class Tiles {
  upright,  ///< The whole view, and the largest squares within it.
  turned,   ///< Those, on either side and upside down.
  small,    ///< Squares of half the size.
};

/// When to run the detector. Where someone is missing that is in every frame, on the upright tiles; the rest
/// costs more, or is less urgent, and waits for its turn.
class SearchSchedule {
 public:
  /// Call it once for each frame.
  void advance(double time_s) {
    is_first_ = !last_s_;
    is_due_ = is_first_ || std::abs(time_s - *last_s_) >= interval_s;
    if (!is_due_) return;
    last_s_ = time_s;
    ++turns_;
  }

  /// Whether to look for further people, and with the costly tiles for missing ones.
  [[nodiscard]] bool is_due() const { return is_due_; }
  [[nodiscard]] bool is_first() const { return is_first_; }

  /// For further people: now and then the small tiles.
  [[nodiscard]] Tiles tiles() const { return turns_ % 8 == 0 ? Tiles::small : Tiles::upright; }

 private:
  /// Someone who walks in is then found within their first step.
  static constexpr double interval_s = 0.5;

  std::optional<double> last_s_;
  int turns_ = 0;
  bool is_due_ = false;
  bool is_first_ = false;
};

struct FoundPerson {
  int view;
  Estimate estimate;
};

/// The poses of the people who are known already in each view.
using KnownPoses = std::vector<std::vector<Pose2D>>;

/// Capsules over a person, in a view's pixels. `widening` multiplies their radii.
std::vector<CropCover> covers_of(const Pose2D& pose, float stature_px, bool is_grey, float widening = 1);

bool is_covered(Vec2 point, std::span<const CropCover> covers);

/// Whether most of the limbs' joints lie outside the covers.
bool stands_clear(const Pose2D& pose, std::span<const CropCover> covers);

/// Runs the detector on tiles of some views with the known people greyed out, and then the landmark network
/// on what it finds.
std::vector<FoundPerson> find_people(Estimator& estimator, const Buffer<ColourSet>& colours,
                                     std::span<const int> views, const KnownPoses& known, Tiles tiles);

/// Runs the landmark network on rough crops, and again on the regions that it gives. Leaves out the crops
/// that show nobody, someone who is known, or someone a second time. The networks take a grey figure for a
/// person too, so the second look has no covers.
std::vector<FoundPerson> confirm_people(Estimator& estimator, const Buffer<ColourSet>& colours,
                                        std::vector<CropRequest> crops, KnownPoses known);

}  // namespace marey::keypoints
