#include "jobs/calibration/with_board.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/calibrate/floor.hpp"

namespace marey::jobs {
namespace {

using calibration::BoardCamera;
using calibration::LensModel;

constexpr std::array model_names{"", "standard", "wide", "pinhole", "fisheye", "given"};

/// As shares of the focal length, and of the distance to the first camera. Beyond them a warning is due.
constexpr double doubtful_focal_deviation = 0.03, doubtful_position_deviation = 0.03;

/// How far the corners reach from the image's centre, as a share of the way to its corners.
double reach_of(const BoardCamera& camera) {
  const cv::Vec2d half = cv::Vec2d(camera.fit.lens.size.width, camera.fit.lens.size.height) / 2;
  double reach = 0;
  for (const calibration::BoardSighting& sighting : camera.sightings) {
    for (const cv::Vec2d& corner : sighting.corners) reach = std::max(reach, cv::norm(corner - half));
  }
  return reach / cv::norm(half);
}

void find_lens(Run& run, const CalibrationSettings& settings, const CalibrationViews& views, std::size_t view,
               BoardCamera& camera) {
  const calibration::Board board = board_of(settings);
  const io::FrameSource& source = *views.sources[view];
  std::vector<calibration::BoardSighting> left_out;
  try {
    run.engine().execute([&] {
      camera.fit =
          views.lenses.empty()
              ? calibration::fit_lens(board, source.size(), settings.lens, camera.sightings, left_out)
              : calibration::check_given_lens(board, views.lenses[view], camera.sightings, left_out);
    });
  } catch (const Error& error) {
    throw io::file_error(source.name(), error.what());
  }
  if (left_out.empty()) return;
  std::vector<std::int64_t> frames;
  std::ranges::transform(left_out, std::back_inserter(frames), &calibration::BoardSighting::frame);
  const std::string text =
      "left out for a far worse fit than the rest: " + describe_frames(views, view, frames);
  views.photographs[view].empty() ? run.listener.note(text) : run.listener.warn(text);
}

void report_on(Run& run, const BoardCamera& camera, const BoardCamera& first, double rate) {
  const calibration::LensFit& fit = camera.fit;
  std::string line =
      fmt::format("{}: RMS {:.3f} px over {} frame{}, focal length {:.1f} px, {} lens", camera.name,
                  fit.rms_px, camera.sightings.size(), camera.sightings.size() == 1 ? "" : "s", fit.lens.fx,
                  model_names.at(static_cast<std::size_t>(fit.model)));
  run.add_figure("rms_px " + camera.name, fit.rms_px);
  if (camera.shared_moments > 0) {
    line += fmt::format("; in the rig, {:.3f} px over {}{}", camera.rms_in_rig_px, camera.shared_moments,
                        describe_lag(camera.lag_s * rate));
    run.add_figure("rms_in_rig_px " + camera.name, camera.rms_in_rig_px);
    run.add_figure("lag_frames " + camera.name, camera.lag_s * rate);
  }
  tell_result(run, line);

  const auto warn = [&](const std::string& text) {
    run.listener.warn(fmt::format("'{}' {}", camera.name, text));
  };
  if (fit.model != LensModel::given && reach_of(camera) < 0.55)
    warn("saw the board only near its centre, so its distortion is a guess further out");
  if (fit.focal_deviation > doubtful_focal_deviation)
    warn(fmt::format(
        "has a focal length that is uncertain by {:.0f}%; bring the board nearer, and tilt it further",
        100 * fit.focal_deviation));
  if (std::max(fit.rms_px, camera.rms_in_rig_px) > 1 + fit.lens.size.width / 2000.0 ||
      camera.rms_in_rig_px > std::max(4 * fit.rms_px, 0.8))
    warn("fits poorly; look for blur, a bent board, a board that moves fast, or a camera that moves");
  const double distance = cv::norm(camera.from_world.position() - first.from_world.position());
  if (camera.position_deviation > doubtful_position_deviation * distance && distance > 0)
    warn(fmt::format(
        "is placed only to within {:.0f}% of its distance from '{}'; use a larger board, or move it about",
        100 * camera.position_deviation / distance, first.name));
}

/// The errors are those of the lens alone, with the board where this camera sees it.
std::vector<SeenPoint> corners_seen_by(const BoardCamera& camera, const calibration::Board& board) {
  std::vector<SeenPoint> seen;
  for (const calibration::BoardSighting& sighting : camera.sightings) {
    const calibration::BoardCorners fitted = calibration::projected(
        camera.fit.lens, board, calibration::pose_of(camera.fit.lens, board, sighting.corners).motion());
    for (std::size_t i = 0; i < fitted.size(); ++i) {
      if (calibration::is_seen(sighting.corners[i]))
        seen.push_back({sighting.corners[i], fitted[i] - sighting.corners[i], sighting.frame});
    }
  }
  return seen;
}

/// Returns whether the world now stands on a floor.
bool choose_origin(const Run& run, const CalibrationSettings& settings, std::vector<BoardCamera>& cameras,
                   calibration::BoardPoses& poses, double rate) {
  using Origin = CalibrationSettings::Origin;
  const calibration::Board board = board_of(settings);
  const bool is_only_lens = cameras.size() == 1 && settings.lenses.empty();
  if (settings.origin == Origin::camera || (settings.origin == Origin::automatic && is_only_lens))
    return false;
  const auto floor = settings.origin == Origin::board ? calibration::floor_at_board(board, cameras, poses)
                                                      : calibration::find_floor(board, cameras, poses);
  if (!floor) {
    tell_result(run, fmt::format("no board rests level below upright cameras, so '{}' is the origin",
                                 cameras.front().name));
    return false;
  }
  calibration::move_world(floor->from_world, cameras, poses);
  std::vector<double> heights_m;
  for (const BoardCamera& camera : cameras) heights_m.push_back(camera.from_world.position()[2]);
  tell_result(run, fmt::format("the origin is the middle of the board as it lies in frame {:.0f}, with z up; "
                               "the cameras are {:.2f} m above it",
                               std::abs(floor->time_s * rate), fmt::join(heights_m, ", ")));
  return true;
}

}  // namespace

Calibration calibrate_with_board(Run& run, const CalibrationSettings& settings, const CalibrationViews& views,
                                 std::vector<BoardCamera> cameras) {
  const calibration::Board board = board_of(settings);
  for (std::size_t view = 0; view < cameras.size(); ++view) {
    run.stop_if_asked();
    find_lens(run, settings, views, view, cameras[view]);
  }
  calibration::BoardPoses poses;
  std::vector<BoardCamera> first{cameras.front()};
  run.engine().execute(
      [&] { poses = calibration::place_cameras(board, settings.only_lenses ? first : cameras); });
  for (const BoardCamera& camera : cameras) report_on(run, camera, cameras.front(), rate_of(views, 0));

  Calibration result{.has_floor = !settings.only_lenses &&
                                  choose_origin(run, settings, cameras, poses, rate_of(views, 0))};
  for (const BoardCamera& camera : cameras) {
    result.rig.names.push_back(camera.name);
    result.rig.cameras.push_back(camera.fit.lens.camera(camera.from_world.motion()));
    if (camera.shared_moments > 0) result.rms_in_rig_px.push_back(camera.rms_in_rig_px);
    if (run.options.destination == Destination::viewer) result.seen.push_back(corners_seen_by(camera, board));
  }
  for (const auto& [time_s, pose] : poses) {
    for (int corner = 0; corner < board.count(); ++corner) {
      const cv::Vec3f point = pose * board.point(corner);
      result.points.push_back({point[0], point[1], point[2]});
    }
  }
  return result;
}

}  // namespace marey::jobs
