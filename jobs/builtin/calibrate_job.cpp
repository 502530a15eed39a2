#include <fmt/format.h>

#include "engine/calibrate/board_finder.hpp"
#include "engine/opencv_views.hpp"
#include "io/rigs/rig_file.hpp"
#include "jobs/builtin/model_room.hpp"
#include "jobs/builtin/shared_parameters.hpp"
#include "jobs/builtin/unit_setting.hpp"
#include "jobs/calibration/quality_layers.hpp"
#include "jobs/calibration/with_board.hpp"
#include "jobs/calibration/with_person.hpp"
#include "jobs/types/tables.hpp"

namespace marey::jobs {
namespace {

Points board_corners_in(const Buffer<GreySet>& greys, const calibration::Board& board) {
  Points points;
  for (int view = 0; view < greys.shape.count(); ++view) {
    const calibration::BoardCorners found =
        calibration::find_board(board, as_mat(greys.view()[view])).sighting.corners;

    // Each is drawn with the direction of its row.
    cv::Vec2f along(8, 0);
    for (int i = 0; i < std::ssize(found); ++i) {
      if (!calibration::is_seen(found[i])) continue;
      if ((i + 1) % board.corners.width > 0 && calibration::is_seen(found[i + 1]))
        along = found[i + 1] - found[i];
      const cv::Vec2f at = found[i];
      points.items.push_back(
          {{at[0], at[1]}, 0, std::hypot(along[0], along[1]) / 4, std::atan2(along[1], along[0]), view});
    }
  }
  return points;
}

/// Gives the viewer its room. Returns the calibration's points as they lie in that.
Cloud show_room(Definition& job, const Calibration& result) {
  Cloud cloud{result.points};
  if (result.has_floor) {
    job.room = std::make_shared<const Room>(Room{result.rig.names, result.rig.cameras, {}});
    return cloud;
  }
  float distance = 0;
  for (const Vec3 point : cloud.points) distance += length(point) / static_cast<float>(cloud.points.size());
  const ModelRoom model(result.rig.names, result.rig.cameras, distance);
  model.rescale(cloud.points);
  job.room = model.room;
  return cloud;
}

void show_frames(Definition& job, const io::Sources& sources) {
  job.read(sources);
  job.reads_grey = true;
  if (!job.lead->has_own_times()) job.rate = 2;
  for (const auto& source : sources)
    job.range.end = std::min(job.range.end, source->expected_frames().value_or(job.range.end));
}

class CalibrateJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "calibrate",
            .summary = "Calibrate cameras from a chessboard, a ChArUco board or a moving person",
            .example = "marey calibrate --views cam?.mp4 --board 9x6 --square 0.025 --out rig.toml",
            .usual_out = "calibration.toml",
            .batch_example = "trials/* --views '{}/cam*.mp4' --board 9x6 --square 0.025",
            .handed_images = {},
            .has_overlay = false,
            .can_profile = false};
  }

  Parameters parameters() override {
    using namespace option;
    return {
        file("views", settings_.views, optional_file, "INPUT...",
             "a video, a folder or a quoted glob for each camera"),
        text("board", settings_.board, optional_file, "WxH",
             "its inner corners, where four squares meet: 9x6 for 10 by 7 squares"),
        file("lenses", settings_.lenses, optional_file, "RIG...",
             "take the lenses from there, and find only the places")
            .with(Parameter::rig),
        file("keypoints", settings_.keypoints, optional_file, "INPUT...",
             "another detector's, for --from-person"),
        networks_parameter(settings_.networks),
        out(out_, "RIG.toml", "in metres"),
        number("square", settings_.square_m, 0, 10, "m", "the side of a square, which gives a rig its scale"),
        choice("lens", settings_.lens, {"auto", "standard", "wide", "pinhole", "fisheye"},
               "standard has five terms of distortion, wide eight and pinhole none"),
        choice("origin", settings_.origin, {"auto", "camera", "board"},
               "auto is the board if it lies on the floor, or else the first camera"),
        plain("only-lenses", settings_.only_lenses,
              "place no camera, so each view may be a recording of its own"),
        number("samples", settings_.samples, 0, 5000, "",
               "the most frames to look at for a board; 0 suits the footage"),
        plain("from-person", settings_.from_person, "use someone who moves about, and no board"),
        number("height", settings_.height_m, 0, 2.6, "metres", "of that person, with their shoes")};
  }

 private:
  struct BoardFootage {
    CalibrationViews views;
    std::vector<calibration::BoardCamera> cameras{};
    std::optional<int> samples{};  ///< The setting under which `cameras` were searched.
  };

  /// It has no graph: the work is done before the frames, which only the viewer goes through.
  void define_builtin(Definition& job) override {
    require_consistent_options();
    const auto result = std::make_shared<Calibration>();
    const auto cloud = std::make_shared<Cloud>();
    job.add_output("calibration", text_type(".toml", [=] { return io::rig_as_toml(result->rig); }),
                   {.files = {out_}});
    job.add_output(settings_.from_person ? "path" : "boards",
                   {.layer = [=](const Frame& /*frame*/, const Content* /*earlier*/) { return *cloud; }},
                   {.help = settings_.from_person ? "of the person, in the 3D view"
                                                  : "all of its poses, in the 3D view"});
    if (job.is_viewed()) add_quality_layers(job, result);
    const auto calibrate = settings_.from_person ? define_with_person(job) : define_with_board(job);
    job.hooks.before_frames = [=, &job] {
      *result = calibrate();
      if (job.is_viewed()) *cloud = show_room(job, *result);
    };
    if (!job.is_viewed()) job.limit_to_one_result();
  }

  void require_consistent_options() const {
    const CalibrationSettings& set = settings_;
    const auto refuse_if = [](bool is_wrong, const char* why) {
      if (is_wrong) throw UsageError(why);
    };
    refuse_if(set.from_person && (!set.board.empty() || set.only_lenses), "--from-person uses no board");
    refuse_if(set.from_person && !given_height(set.height_m),
              "--from-person takes --height, the person's in metres");
    refuse_if(!set.from_person && !set.keypoints.empty(), "--keypoints are for --from-person");
    refuse_if(!set.from_person && set.views.empty(), "give --views, with the footage of each camera");
    refuse_if(set.only_lenses && !set.lenses.empty(), "give either --lenses or --only-lenses, not both");
    refuse_if(set.lens != calibration::LensModel::automatic && !set.lenses.empty(),
              "give either --lens or --lenses, not both");
    refuse_if(set.from_person && set.lens != calibration::LensModel::automatic &&
                  set.lens != calibration::LensModel::pinhole,
              "a person tells no distortion; calibrate the lenses with a board, and give them as --lenses");
  }

  std::function<Calibration()> define_with_board(Definition& job) const {
    const calibration::Board board = board_of(settings_);
    job.run.keep_to_host();
    BoardFootage& footage =
        job.cache.keep("", [&] { return BoardFootage{open_calibration_views(job.run, settings_)}; });
    const bool has_scale = !settings_.lenses.empty() ||
                           settings_.origin == CalibrationSettings::Origin::board ||
                           footage.views.names.size() > 1;
    if (has_scale && !settings_.only_lenses && settings_.square_m == 0 && !job.is_viewed())
      throw UsageError("a rig takes --square, the side of a square in metres");
    job.add_output(
        "corners",
        {.layer = [=](const Frame& frame,
                      const Content* /*earlier*/) { return board_corners_in(frame.images.grey, board); }},
        {.help = "found in this frame"});
    return [this, &job, &footage] {
      if (footage.samples != settings_.samples)
        footage.cameras = search_for_board(job.run, settings_, footage.views);
      footage.samples = settings_.samples;
      if (job.is_viewed()) show_frames(job, footage.views.sources);
      if (job.range.end == io::FrameRange().end)
        job.range.end = footage.cameras.front().sightings.back().frame + 1;
      return calibrate_with_board(job.run, settings_, footage.views, footage.cameras);
    };
  }

  std::function<Calibration()> define_with_person(Definition& job) const {
    return [this, &job] {
      const std::string key = fmt::format("person {}", settings_.height_m);
      const Calibration& result =
          job.cache.keep(key, [&] { return calibrate_with_person(job.run, settings_); });
      if (job.is_viewed() && !settings_.views.empty()) {
        show_frames(job, job.cache.keep("", [&] { return job.run.inputs.open(settings_.views); }));
      } else {
        job.limit_to_one_result();
      }
      return result;
    };
  }

  CalibrationSettings settings_;
  std::string out_;
};

}  // namespace

std::unique_ptr<Job> make_calibrate_job() { return std::make_unique<CalibrateJob>(); }

}  // namespace marey::jobs
