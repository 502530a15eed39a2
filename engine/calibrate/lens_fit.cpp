#include "engine/calibrate/lens_fit.hpp"

#include <fmt/format.h>

#include <opencv2/calib3d.hpp>

#include "engine/geometry/median.hpp"
#include "marey/error.hpp"
#include "marey/parallel.hpp"

namespace marey::calibration {
namespace {

using Sightings = std::vector<BoardSighting>;

constexpr std::size_t min_sightings = 3, max_fitted_sightings = 60;

/// As shares of the image's diagonal, and of the focal length. Beyond them a fit is refused.
constexpr double max_lens_error = 0.002, max_focal_deviation = 0.15;

/// By which a model must predict better than a simpler one. Fewer programs read a fisheye or eight terms.
constexpr double min_gain_of_standard = 0.01, min_gain_of_others = 0.05;

/// How far each term of distortion usually is from 0. A model lacks those that have no deviation.
std::array<double, 8> usual_distortions(LensModel model) {
  if (model == LensModel::standard) return {0.3, 0.3, 0.003, 0.003, 0.3};
  if (model == LensModel::wide) return {2, 1, 0.003, 0.003, 0.3, 2, 1, 0.3};
  if (model == LensModel::fisheye) return {0.1, 0.03, 0.01, 0.003};
  return {};
}

/// The highest power of the radius, which rules at the rim.
int last_radial_term(LensModel model) { return model == LensModel::fisheye ? 3 : 4; }

/// A video repeats itself, so the fit gets the sightings that differ most from each other.
Sightings most_varied(const Sightings& sightings) {
  std::vector<std::pair<double, const BoardSighting*>> left;
  for (const BoardSighting& sighting : sightings) left.emplace_back(INFINITY, &sighting);
  Sightings chosen;
  while (!left.empty() && chosen.size() < max_fitted_sightings) {
    const auto farthest = std::ranges::max_element(left, {}, [](const auto& one) { return one.first; });
    if (farthest->first < 1 && chosen.size() >= min_sightings) break;
    chosen.push_back(*farthest->second);
    left.erase(farthest);
    for (auto& [apart, other] : left)
      apart = std::min(apart, distance_between(other->corners, chosen.back().corners));
  }
  return chosen;
}

/// Of each sighting, with the board where it fits best.
std::vector<float> errors_px(const Intrinsics& lens, const Board& board,
                             std::span<const BoardSighting> sightings) {
  std::vector<float> errors;
  for (const BoardSighting& sighting : sightings) {
    const BoardCorners expected = projected(lens, board, pose_of(lens, board, sighting.corners).motion());
    const double error = distance_between(expected, sighting.corners);
    errors.push_back(static_cast<float>(error < lens.diagonal() ? error : lens.diagonal()));
  }
  return errors;
}

double root_mean_square(const std::vector<float>& values) {
  return cv::norm(values) / std::sqrt(static_cast<double>(values.size()));
}

/// The ideal lens that fits best, of those from a circular fisheye to a long telephoto.
Intrinsics rough_lens(const Board& board, Size size, bool fisheye, const Sightings& sightings) {
  const auto some = std::span(sightings).first(std::min<std::size_t>(sightings.size(), 12));
  std::pair<float, double> best{INFINITY, 0};
  for (int step = 0; step < 16; ++step) {
    const double focal = 0.12 * std::hypot(size.width, size.height) * std::pow(1.3, step);
    best = std::min(best, {median(errors_px(Intrinsics::ideal(size, focal, fisheye), board, some)), focal});
  }
  return Intrinsics::ideal(size, best.second, fisheye);
}

LensFit refitted(LensFit fit, const Board& board, const Sightings& sightings) {
  std::vector<Pose> poses;
  for (const BoardSighting& sighting : sightings) poses.push_back(pose_of(fit.lens, board, sighting.corners));
  LeastSquares problem;
  fit.add_to(problem);
  for (std::size_t i = 0; i < poses.size(); ++i) {
    problem.add_block(poses[i].unknowns());
    problem.add_term(unknowns_of(fit.numbers(), poses[i].unknowns()), 2 * board.count(),
                     [&, i](std::span<double> errors) {
                       corner_errors(fit.lens, board, poses[i].motion(), sightings[i].corners, fit.noise_px(),
                                     errors);
                     },
                     {2, 2});
  }
  problem.solve(40, 1e-4);
  fit.focal_deviation = problem.deviations({[&] { return fit.lens.fx; }}).front() / fit.lens.fx;
  fit.rms_px = median(errors_px(fit.lens, board, sightings));
  return fit;
}

/// The noise is not known at first, so the fit is repeated with what it finds.
LensFit fitted(const Board& board, Size size, LensModel model, const Sightings& sightings) {
  LensFit fit{rough_lens(board, size, model == LensModel::fisheye, sightings), model};
  fit.rms_px = median(errors_px(fit.lens, board, sightings));
  for (int round = 0; round < 3; ++round) fit = refitted(fit, board, sightings);
  fit.unfold([&] { fit = refitted(fit, board, sightings); });
  return fit;
}

/// The error of the sightings, each under a fit that did not see it.
double held_out_error(const LensFit& fit, const Board& board, const Sightings& sightings) {
  if (fit.lens.folds_within_image()) return INFINITY;
  const std::size_t folds = sightings.size() < 8 ? sightings.size() : 4;
  std::vector<float> errors;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    Sightings used, held_out;
    for (std::size_t i = 0; i < sightings.size(); ++i)
      (i % folds == fold ? held_out : used).push_back(sightings[i]);
    std::ranges::copy(errors_px(refitted(fit, board, used).lens, board, held_out),
                      std::back_inserter(errors));
  }
  const float cap = 4 * median(errors);
  for (float& error : errors) error = std::min(error, cap);
  return root_mean_square(errors);
}

LensFit best_model(const Board& board, Size size, const Sightings& sightings) {
  constexpr std::array models{LensModel::pinhole, LensModel::standard, LensModel::fisheye, LensModel::wide};
  std::array<LensFit, models.size()> fits;
  std::array<double, models.size()> errors{};
  parallel_for(models.size(), 1, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      fits[i] = fitted(board, size, models[i], sightings);
      errors[i] = held_out_error(fits[i], board, sightings);
    }
  });
  std::size_t best = 0;
  for (std::size_t i = 1; i < models.size(); ++i) {
    const double min_gain = models[i] == LensModel::standard ? min_gain_of_standard : min_gain_of_others;
    if (errors[i] < (1 - min_gain) * errors[best]) best = i;
  }
  return fits[best];
}

/// Sets the fit's error to that of the others. Returns whether there were any.
bool leave_out_misfits(LensFit& fit, const Board& board, Sightings& sightings, Sightings& left_out) {
  std::vector<float> errors = errors_px(fit.lens, board, sightings);
  const float max_error = std::max(3 * median(errors), 0.5F + static_cast<float>(fit.lens.diagonal()) / 4000);
  Sightings kept;
  for (std::size_t i = 0; i < errors.size(); ++i)
    (errors[i] > max_error ? left_out : kept).push_back(sightings[i]);
  sightings = std::move(kept);
  const bool has_misfits = std::erase_if(errors, [&](float error) { return error > max_error; }) > 0;
  fit.rms_px = root_mean_square(errors);
  return has_misfits;
}

/// Boards in parallel planes fit every focal length alike.
void require_tilts(const Intrinsics& lens, const Board& board, const Sightings& sightings) {
  const auto normal = [&](const BoardSighting& sighting) {
    return pose_of(lens, board, sighting.corners).motion().rotation() * cv::Vec3d(0, 0, 1);
  };
  const cv::Vec3d first = normal(sightings.front());
  if (std::ranges::none_of(sightings,
                           [&](const auto& one) { return cv::norm(normal(one).cross(first)) > 0.1; }))
    throw Error(
        "the board faces one way in all of its frames, which tells no focal length; tilt it between them, or "
        "give --lenses");
}

void require_enough(const Sightings& sightings) {
  if (sightings.size() >= min_sightings) return;
  throw Error(
      fmt::format("the board shows well in only {} of its frames, and a lens takes at least {}; 10 or more "
                  "are better, or "
                  "give --lenses",
                  sightings.size(), min_sightings));
}

}  // namespace

LeastSquares::Unknowns LensFit::numbers() {
  return unknowns_of(lens.fx, lens.fy, lens.cx, lens.cy, lens.distortion);
}

void LensFit::add_to(LeastSquares& problem) {
  if (model == LensModel::given) return;
  problem.add_shared(unknowns_of(lens.fx, lens.fy, lens.cx, lens.cy));
  for (int i = 0; const double deviation : usual_distortions(model)) {
    double& term = lens.distortion[i++];
    if (deviation == 0 || (holds_last_term && &term == &lens.distortion[last_radial_term(model)])) continue;
    problem.add_shared({&term});
    problem.add_prior(term, 0, deviation);
  }

  // These give way to clear evidence, as of a cropped or squeezed image.
  const Intrinsics centred = Intrinsics::ideal(lens.size, 1);
  problem.add_prior(lens.cx, centred.cx, 0.01 * lens.diagonal(), {3});
  problem.add_prior(lens.cy, centred.cy, 0.01 * lens.diagonal(), {3});
  problem.add_term(numbers(), 1,
                   [this](std::span<double> error) { error[0] = (lens.fx / lens.fy - 1) / 0.002; }, {3});
}

void LensFit::unfold(const std::function<void()>& refit) {
  // Some room is left beyond the corners, where rays must be traced too.
  constexpr double reach = 1.04;
  double& term = lens.distortion[last_radial_term(model)];
  for (int round = 0; round < 12 && model != LensModel::given && lens.folds_within_image(reach); ++round) {
    const double before = term;
    for (double step = 1e-7; step < 1e3 && lens.folds_within_image(reach); step *= 1.5) term = before + step;
    term += 0.3 * (term - before);
    holds_last_term = true;
    refit();
  }
}

Pose pose_of(const Intrinsics& lens, const Board& board, const BoardCorners& corners) {
  // OpenCV gets the board as a plain camera that is aimed at it would see it, which serves any lens.
  std::vector<cv::Point3d> points;
  std::vector<cv::Vec3d> rays;
  cv::Vec3d ahead;
  for (int i = 0; i < board.count(); ++i) {
    if (!is_seen(corners[i])) continue;
    points.emplace_back(board.point(i) / board.square);
    ahead += rays.emplace_back(lens.ray(corners[i]));
  }
  const cv::Matx33d aimed_from_camera = frame_along(cv::normalize(ahead), {1, 1e-3, 0});
  std::vector<cv::Point2d> seen;
  for (const cv::Vec3d& ray : rays) {
    const cv::Vec3d aimed = aimed_from_camera * ray;
    seen.emplace_back(aimed[0] / std::max(aimed[2], 0.05), aimed[1] / std::max(aimed[2], 0.05));
  }
  std::vector<cv::Mat> rotations, translations;
  cv::solvePnPGeneric(points, seen, cv::Matx33d::eye(), cv::noArray(), rotations, translations, false,
                      cv::SOLVEPNP_IPPE);

  // A small board looks much the same when tilted the other way, so both solutions are polished.
  std::pair<double, Pose> best{INFINITY, Pose(cv::Affine3d(cv::Vec3d(), board.square * ahead))};
  for (std::size_t i = 0; i < rotations.size(); ++i) {
    if (!cv::checkRange(rotations[i]) || !cv::checkRange(translations[i])) continue;
    Pose pose(cv::Affine3d(aimed_from_camera.t()) *
              cv::Affine3d(cv::Vec3d(rotations[i]), board.square * cv::Vec3d(translations[i])));
    LeastSquares problem;
    problem.add_shared(pose.unknowns());
    problem.add_term(pose.unknowns(), 2 * board.count(), [&](std::span<double> errors) {
      corner_errors(lens, board, pose.motion(), corners, 1, errors);
    });
    if (problem.cost() > 50 * best.first) continue;
    if (const double cost = problem.solve(8, 1e-3); cost < best.first) best = {cost, pose};
  }
  return best.second;
}

BoardCorners projected(const Intrinsics& lens, const Board& board, const cv::Affine3d& camera_from_board) {
  BoardCorners corners(board.count());
  for (int i = 0; i < board.count(); ++i) corners[i] = lens.project(camera_from_board * board.point(i));
  return corners;
}

void corner_errors(const Intrinsics& lens, const Board& board, const cv::Affine3d& camera_from_board,
                   const BoardCorners& corners, double noise_px, std::span<double> errors) {
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const cv::Vec2d error =
        is_seen(corners[i]) ? lens.project(camera_from_board * board.point(static_cast<int>(i))) - corners[i]
                            : cv::Vec2d();
    errors[2 * i] = error[0] / noise_px;
    errors[2 * i + 1] = error[1] / noise_px;
  }
}

LensFit fit_lens(const Board& board, Size size, LensModel model, Sightings& sightings, Sightings& left_out) {
  require_enough(sightings);
  LensFit fit = model == LensModel::automatic ? best_model(board, size, most_varied(sightings))
                                              : fitted(board, size, model, most_varied(sightings));
  for (int round = 0; leave_out_misfits(fit, board, sightings, left_out) && round < 2; ++round) {
    require_enough(sightings);
    const auto refit = [&] { fit = refitted(fit, board, most_varied(sightings)); };
    refit();
    fit.unfold(refit);
  }
  if (!(fit.rms_px < max_lens_error * fit.lens.diagonal()) || fit.lens.folds_within_image()) {
    throw Error(
        fmt::format("no lens fits it: corners stay {:.1f} px off; check --board, that the board is flat and "
                    "sharp, and that "
                    "the zoom stays the same{}",
                    fit.rms_px, model == LensModel::automatic ? "" : ", or leave out --lens"));
  }
  require_tilts(fit.lens, board, sightings);
  if (!(fit.focal_deviation < max_focal_deviation))
    throw Error("its frames do not tell the focal length; bring the board nearer, and tilt it further");
  return fit;
}

LensFit check_given_lens(const Board& board, const Intrinsics& lens, Sightings& sightings,
                         Sightings& left_out) {
  LensFit fit{lens};
  leave_out_misfits(fit, board, sightings, left_out);
  const auto refuse = [](const std::string& how) {
    throw Error(fmt::format(
        "the lens of --lenses does not fit it: {}; check their order, --board and the zoom", how));
  };
  if (!(fit.rms_px < max_lens_error * lens.diagonal()))
    refuse(fmt::format("corners stay {:.1f} px off", fit.rms_px));

  // A small board fits nearly any focal length at some distance, so even a slight misfit may mean a wrong
  // one.
  Sightings some = most_varied(sightings);
  some.resize(std::min<std::size_t>(some.size(), 8));
  const double own_px = root_mean_square(errors_px(lens, board, some));
  for (int step = -16; step <= 16 && own_px > 0.25; ++step) {
    Intrinsics zoomed = lens;
    zoomed.fx *= std::pow(1.04, step);
    zoomed.fy *= std::pow(1.04, step);
    const double error_px = root_mean_square(errors_px(zoomed, board, some));
    if (std::abs(step) > 1 && 2.5 * error_px < own_px)
      refuse(fmt::format("corners stay {:.2f} px off, and only {:.2f} px with a {} focal length", own_px,
                         error_px, step > 0 ? "longer" : "shorter"));
  }
  return fit;
}

}  // namespace marey::calibration
