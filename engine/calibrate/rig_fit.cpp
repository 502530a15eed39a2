#include "engine/calibrate/rig_fit.hpp"

#include <fmt/format.h>

#include "engine/calibrate/rig_start.hpp"
#include "engine/geometry/median.hpp"
#include "marey/error.hpp"
#include "marey/parallel.hpp"

namespace marey::calibration {
namespace {

/// As a share of the image's diagonal. Beyond it a rig is refused.
constexpr double max_rig_error = 0.004;

/// Cameras without a common clock expose each frame a little early or late. This share of the interval
/// between sightings is a first guess of that, and of what interpolation misses.
constexpr double first_jitter = 0.3;

struct BoardView {
  std::size_t camera;
  MovingCorners seen;
  double assumed_lag_s;  ///< At which `seen` was interpolated.
  double jitter_s = 0;
};

struct Moment {
  double time_s;
  Pose world_from_board{};
  std::vector<BoardView> views{};
};

/// A camera's turn at some moment.
struct Knock {
  std::size_t camera = 0;
  double time_s = INFINITY;
  cv::Vec3d turn{};
};

class RigAdjustment {
 public:
  RigAdjustment(const Board& board, std::vector<BoardCamera>& cameras)
      : board_(board), cameras_(cameras), jitter_s_(first_jitter * cameras.front().interval_s) {
    const auto continuous =
        std::ranges::count_if(cameras, [&](const BoardCamera& one) { return one.is_continuous(board); });
    interpolates_ = cameras.size() > 1 && 2 * continuous >= std::ssize(cameras);
  }

  /// Pairs the sightings at the present lags, and adjusts everything. Errors of over `tolerance` times the
  /// noise count less.
  void improve(double tolerance) {
    gather();
    measure(solved(tolerance, 25));
  }

  /// Throws if the fit gets far better once a camera may turn at some moment. The lenses would hide much of
  /// that.
  void require_still_cameras() const {
    constexpr int splits = 6;
    if (cameras_.size() == 1 || moments_.size() < splits) return;
    const auto cost_with = [&](const Knock& knock) {
      std::vector<BoardCamera> copies = cameras_;
      RigAdjustment trial(board_, copies);
      std::tie(trial.moments_, trial.jitter_s_, trial.knock_) = std::tuple(moments_, jitter_s_, knock);
      const double cost = trial.solved(3, 6).cost();
      return std::pair(cost, cv::norm(trial.knock_.turn));
    };
    std::vector<Knock> knocks;
    for (std::size_t camera = 0; camera < cameras_.size(); ++camera) {
      for (std::size_t split = 1; split < splits; ++split)
        knocks.push_back({camera, moments_[split * moments_.size() / splits].time_s});
    }
    std::vector<std::pair<double, double>> results(knocks.size());
    parallel_for(static_cast<int>(knocks.size()), 1, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) results[i] = cost_with(knocks[i]);
    });
    const auto best = std::ranges::min_element(results);
    if (best->first > 0.7 * cost_with({}).first || best->second < 0.002) return;
    const Knock& knock = knocks[best - results.begin()];
    throw Error(
        fmt::format("'{}' turns against the other cameras at about {:.0f} s, as if it was knocked; record "
                    "again, or choose with --frames",
                    cameras_[knock.camera].name, knock.time_s));
  }

  [[nodiscard]] BoardPoses board_poses() const {
    BoardPoses poses;
    for (const Moment& moment : moments_) {
      const auto fits = [&](const BoardView& view) {
        return error_px(view, moment.world_from_board) <
               max_rig_error * cameras_[view.camera].fit.lens.diagonal();
      };
      if (std::ranges::all_of(moment.views, fits)) poses[moment.time_s] = moment.world_from_board.motion();
    }
    return poses;
  }

 private:
  LeastSquares solved(double tolerance, int max_steps) {
    LeastSquares problem;
    if (std::isfinite(knock_.time_s)) problem.add_shared(unknowns_of(knock_.turn));
    for (std::size_t i = 0; i < cameras_.size() && cameras_.size() > 1; ++i) {
      BoardCamera& camera = cameras_[i];
      camera.fit.add_to(problem);
      if (i > 0) problem.add_shared(camera.from_world.unknowns());
      if (i == 0 || !interpolates_) continue;
      problem.add_shared({&camera.lag_s});
      problem.add_prior(camera.lag_s, camera.lag_s, camera.interval_s);
    }
    for (Moment& moment : moments_) add_moment(problem, moment, tolerance);
    problem.solve(max_steps, 1e-4);
    return problem;
  }

  [[nodiscard]] BoardCorners expected(const BoardView& view, const Pose& world_from_board) const {
    const BoardCamera& camera = cameras_[view.camera];
    return projected(camera.fit.lens, board_, camera.from_world.motion() * world_from_board.motion());
  }

  [[nodiscard]] BoardCorners observed(const BoardView& view) const {
    const double late_s = cameras_[view.camera].lag_s - view.assumed_lag_s + view.jitter_s;
    BoardCorners corners = view.seen.sighting.corners;
    for (std::size_t i = 0; i < corners.size(); ++i) corners[i] += late_s * view.seen.velocities[i];
    return corners;
  }

  [[nodiscard]] double error_px(const BoardView& view, const Pose& world_from_board) const {
    return distance_between(expected(view, world_from_board), observed(view));
  }

  void gather() {
    const double interval_s = cameras_.front().interval_s;
    double first_s = HUGE_VAL, last_s = -HUGE_VAL;
    for (const BoardCamera& camera : cameras_) {
      first_s = std::min(first_s, camera.sightings.front().time_s - camera.lag_s);
      last_s = std::max(last_s, camera.sightings.back().time_s - camera.lag_s);
    }
    moments_.clear();
    for (std::int64_t step = std::llround(first_s / interval_s); step <= std::llround(last_s / interval_s);
         ++step) {
      Moment moment{static_cast<double>(step) * interval_s};
      for (std::size_t i = 0; i < cameras_.size(); ++i) {
        const double lag_s = cameras_[i].lag_s;
        if (auto seen = cameras_[i].corners_at(board_, moment.time_s + lag_s, interpolates_))
          moment.views.push_back({i, std::move(*seen), lag_s});
      }
      if (!moment.views.empty()) moments_.push_back(std::move(moment));
    }
    parallel_for(static_cast<int>(moments_.size()), 4, [&](int begin, int end) {
      for (Moment& moment : std::span(moments_).subspan(begin, end - begin)) start(moment);
    });
  }

  /// Takes the board's pose from the view that the others agree with best, and numbers them all like it.
  void start(Moment& moment) const {
    double least = INFINITY;
    for (const BoardView& view : moment.views) {
      const BoardCamera& camera = cameras_[view.camera];
      const Pose pose(inverse_of(camera.from_world.motion()) *
                      pose_of(camera.fit.lens, board_, view.seen.sighting.corners).motion());
      double sum = 0;
      for (const BoardView& other : moment.views) {
        const BoardCorners corners = expected(other, pose);
        sum += std::log1p(distance_between(corners, numbered_like(board_, other.seen.sighting, corners)));
      }
      if (sum < least) std::tie(least, moment.world_from_board) = std::pair(sum, pose);
    }
    for (BoardView& view : moment.views) {
      const BoardCorners corners = expected(view, moment.world_from_board);
      const std::vector<BoardCorners> ways = board_.numberings(view.seen.sighting);
      const auto best =
          std::ranges::min_element(ways, {}, [&](const auto& way) { return distance_between(way, corners); });
      view.seen.velocities = board_.numberings({view.seen.velocities, ways.size() == 1})[best - ways.begin()];
      view.seen.sighting.corners = *best;
    }
  }

  void add_moment(LeastSquares& problem, Moment& moment, double tolerance) {
    const bool has_jitter = interpolates_ && moment.views.size() > 1;
    LeastSquares::Unknowns own = moment.world_from_board.unknowns();
    for (BoardView& view : moment.views) {
      if (has_jitter) own.push_back(&view.jitter_s);
    }
    problem.add_block(own);
    for (BoardView& view : moment.views) {
      BoardCamera& camera = cameras_[view.camera];
      if (has_jitter) problem.add_prior(view.jitter_s, 0, jitter_s_);
      const double noise_px = std::max(camera.fit.noise_px(), noise_px_);
      const bool is_knocked = view.camera == knock_.camera && moment.time_s >= knock_.time_s;
      problem.add_term(
          unknowns_of(camera.fit.numbers(), camera.from_world.unknowns(), camera.lag_s,
                      moment.world_from_board.unknowns(), view.jitter_s, knock_.turn),
          2 * board_.count(),
          [&, noise_px, is_knocked](std::span<double> errors) {
            const cv::Affine3d pose = camera.from_world.motion() * moment.world_from_board.motion();
            corner_errors(camera.fit.lens, board_, is_knocked ? cv::Affine3d(knock_.turn) * pose : pose,
                          observed(view), noise_px, errors);
          },
          {tolerance, 2});
    }
  }

  void measure(const LeastSquares& problem) {
    if (cameras_.size() == 1) return;
    std::vector<std::vector<float>> errors(cameras_.size());
    std::vector<float> all;
    double jitters = 0;
    for (const Moment& moment : moments_) {
      for (const BoardView& view : moment.views) {
        if (moment.views.size() == 1) break;
        all.push_back(errors[view.camera].emplace_back(error_px(view, moment.world_from_board)));
        jitters += view.jitter_s * view.jitter_s;
      }
    }
    if (!all.empty()) {
      noise_px_ = median(all);
      jitter_s_ = std::max(1.3 * std::sqrt(jitters / static_cast<double>(all.size())), 1e-4);
    }

    std::vector<std::function<double()>> coordinates;
    for (const BoardCamera& camera : cameras_) {
      for (const int axis : {0, 1, 2})
        coordinates.emplace_back([&, axis] { return camera.from_world.position()[axis]; });
    }
    const std::vector<double> deviations = problem.deviations(coordinates);
    for (std::size_t i = 0; i < cameras_.size(); ++i) {
      BoardCamera& camera = cameras_[i];
      camera.position_deviation = cv::norm(cv::Vec3d(&deviations[3 * i]));
      camera.rms_in_rig_px = INFINITY;
      if (errors[i].empty()) continue;
      std::erase_if(errors[i],
                    [most = std::max(5 * median(errors[i]), 1.0F)](float error) { return error > most; });
      camera.shared_moments = static_cast<int>(errors[i].size());
      camera.rms_in_rig_px = cv::norm(errors[i]) / std::sqrt(camera.shared_moments);
    }
  }

  const Board& board_;
  std::vector<BoardCamera>& cameras_;
  bool interpolates_;
  std::vector<Moment> moments_;
  double jitter_s_;
  double noise_px_ = 0;
  Knock knock_;
};

}  // namespace

BoardPoses place_cameras(const Board& board, std::vector<BoardCamera>& cameras) {
  place_roughly(board, cameras);
  RigAdjustment adjustment(board, cameras);
  for (const double tolerance : {10, 3, 2, 2}) adjustment.improve(tolerance);
  for (BoardCamera& camera : cameras) camera.fit.unfold([&] { adjustment.improve(2); });

  adjustment.require_still_cameras();
  const auto misfit = [](const BoardCamera& one) { return one.rms_in_rig_px / one.fit.lens.diagonal(); };
  const BoardCamera& worst = *std::ranges::max_element(cameras, {}, misfit);
  if (!(misfit(worst) < max_rig_error)) {
    throw Error(
        fmt::format("'{}' does not fit the other cameras: corners stay {:.1f} px off; no camera may move, "
                    "and the board must "
                    "move slowly",
                    worst.name, worst.rms_in_rig_px));
  }
  for (const BoardCamera& camera : cameras) {
    if (camera.fit.model != LensModel::given && camera.fit.lens.folds_within_image())
      throw Error(fmt::format("'{}' fits the others only with a lens that folds back", camera.name));
  }
  return adjustment.board_poses();
}

}  // namespace marey::calibration
