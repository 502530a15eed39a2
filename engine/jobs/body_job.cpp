#include "engine/jobs/body_job.hpp"

#include <fmt/format.h>

#include "engine/body/doubts.hpp"
#include "engine/body/drawing.hpp"
#include "engine/body/joints_reader.hpp"
#include "engine/body/shape_file.hpp"
#include "engine/body/smoothing.hpp"
#include "engine/export/motion_output.hpp"
#include "engine/studio/mosaic.hpp"
#include "engine/studio/survey.hpp"

namespace marey {
namespace {

std::vector<JointsRow> read_first_poses(const Path& path) {
  auto rows = read_joints(path);
  std::erase_if(rows, [](const JointsRow& row) {
    return !row.joints || !std::ranges::all_of(std::array{left_arm, right_arm, left_leg, right_leg},
                                               [&](int joint) { return is_known(row.joints->at(joint)); });
  });
  if (rows.empty())
    throw file_error(path, "no row has both hips and both shoulders, which a first pose needs");
  return rows;
}

/// Hands a capture's rows to the files, the overlay and the user.
class BodyWriter final : public CaptureListener {
 public:
  BodyWriter(JobRun& run, const BodyFiles& files, BodySettings& settings, const Footage& footage,
             const Body& body, const std::function<void(const JointsRow&)>& see)
      : run_(run),
        files_(files),
        settings_(settings),
        footage_(footage),
        body_(body),
        see_(see),
        smoother_(body, settings.smooth_hz, [this](const PoseRow& row) { write(row); }) {
    const double rate = footage.source(0).frame_rate();
    const ExportOptions options{rate, settings.angles, settings.limb_confidence};
    for (const std::string& out : files.outs) {
      const Path path = ending_of(out).empty() || std::filesystem::is_directory(out)
                            ? csv_path(out, "joints.csv")
                            : Path(out);
      outputs_.push_back(&run.create_with(path, [&] { return open_motion_output(path, body, options); }));
    }
    if (!files.save_shape.empty()) shape_file_ = &run.create<TextOutput>(files.save_shape);
    if (run.options().overlay.empty()) return;
    mosaic_.emplace(run.engine(), footage, open_pictures(run, files.footage, footage));
    overlay_ = run.create_overlay(mosaic_->size(), rate);
  }

  void between_frames() override { run_.stop_if_asked(); }

  void found(const Subject& subject, std::int64_t frame) override {
    if (const std::string lags = describe_lags(footage_); !lags.empty() && files_.footage.lags.empty())
      run_.note(lags);
    const float height = body_.height(subject.shape);
    run_.note(fmt::format("{}; a subject {:.2f} m tall appears in frame {}", settings_.adopt(subject), height,
                          frame));
    run_.add_figure("height_m", height);
    run_.begin_no_earlier(footage_.first_frame());
    for (MotionOutput* output : outputs_) output->begin(subject.ground);
    if (shape_file_ != nullptr) shape_file_->write(shape_as_toml(body_, subject.shape));
    cameras_ = footage_.studio().cameras;
    scale_world(cameras_, subject.metres_per_unit);
  }

  Pipeline& compile(const Graph& graph, const std::vector<ValueId>& outputs) override {
    return run_.compile(graph, outputs);
  }

  void row(const PoseRow& row, std::span<const DrawnPart> parts) override {
    doubts_.add(row);
    smoother_.add(row);
    if (overlay_ != nullptr) draw(row, parts);
    run_.finish_frame(footage_.source(0));
  }

  /// Also when the capture broke off, so that the frames so far reach the files.
  void finish() {
    smoother_.finish();
    for (const std::string& line : doubts_.describe()) run_.note(line);
  }

 private:
  void write(const PoseRow& row) {
    for (MotionOutput* output : outputs_) output->write(row);
    if (see_)
      see_({row.frame, row.time_s, row.state ? std::optional(body_.joints(*row.state)) : std::nullopt,
            row.confidence});
  }

  void draw(const PoseRow& row, std::span<const DrawnPart> parts) {
    mosaic_->show(row.frame);
    const std::size_t count = body_.model.part_count;
    for (std::size_t view = 0; row.state && view < cameras_.size(); ++view) {
      const auto& [image, scale] = mosaic_->tiles()[view];
      draw_body(image, scale, body_.kind, parts.subspan(view * count, count), cameras_[view],
                body_.joints(*row.state));
    }
    overlay_->write(mosaic_->captioned(fmt::format("frame {}  confidence {:.2f}", row.frame, row.confidence)),
                    row.time_s);
  }

  JobRun& run_;
  const BodyFiles& files_;
  BodySettings& settings_;
  const Footage& footage_;
  const Body& body_;
  const std::function<void(const JointsRow&)>& see_;
  PoseSmoother smoother_;
  Doubts doubts_;
  std::vector<MotionOutput*> outputs_;
  TextOutput* shape_file_ = nullptr;
  std::optional<Mosaic> mosaic_;
  VideoOutput* overlay_ = nullptr;
  std::vector<Camera> cameras_;  ///< In metres.
};

class BodyJob final : public Job {
 public:
  [[nodiscard]] About about() const override {
    return {"body", "Track a person's pose in calibrated views",
            "marey body --rig calibration.toml --views cam?.mp4 --backgrounds empty?.mp4 --out walk.trc "
            "--out walk.bvh"};
  }

  Parameters parameters() override {
    using enum Parameter::Role;
    Parameters table{file("rig", files_.footage.rig, required_file, "RIG...", "the cameras' calibration")};
    const Parameters own{
        file("out", files_.outs, required_file, "F", "a .csv, .trc, .bvh or .c3d file; may repeat"),
        file("first-pose", files_.first_pose, optional_file, "F.csv",
             "start from these joints, as CSV or TRC"),
        file("shape", files_.shape, optional_file, "F.toml", "the subject's shape, from --save-shape"),
        file("save-shape", files_.save_shape, optional_file, "F.toml",
             "write the subject's shape, for their other trials")};
    for (const Parameters& rows : {files_.footage.parameters(), own, settings_.parameters()})
      table.insert(table.end(), rows.begin(), rows.end());
    return table;
  }

  void run(JobRun& run) override { track_body(run, files_, settings_); }

 private:
  BodyFiles files_;
  BodySettings settings_;
};

void require_enough_for_one_view(const JobRun& run, const BodyFiles& files, const BodySettings& settings) {
  if (files.first_pose.empty() && files.shape.empty() && settings.height_m == 0)
    throw UsageError("one camera cannot tell size from distance: give --height, --shape or --first-pose");
  run.note(
      "one camera is in use, so depth is weak: joints may be 100 mm and more off, and left and right may "
      "swap");
}

}  // namespace

void track_body(JobRun& run, const BodyFiles& files, BodySettings& settings,
                const std::function<void(const JointsRow&)>& see) {
  settings.resolve_method();
  const Body body = make_body(settings.body_kind());
  if (!files.shape.empty() && settings.height_m > 0)
    throw UsageError("give either --shape or --height, not both");
  for (const std::string& input : {files.shape, files.first_pose}) {
    if (!input.empty()) run.protect(input);
  }
  const auto known = files.shape.empty() ? KnownMeasures() : read_shape(files.shape, body);
  const auto first_poses =
      files.first_pose.empty() ? std::vector<JointsRow>() : read_first_poses(files.first_pose);

  Footage footage = open_footage(run, files.footage, {.greys = settings.cost == BodySettings::Cost::paper});
  if (footage.names().size() == 1) require_enough_for_one_view(run, files, settings);
  BodyWriter writer(run, files, settings, footage, body, see);

  settings.resolve_search(suits_large_batches(run.engine()));
  CaptureOptions options = settings.capture_options();
  options.start.known = known;
  options.start.first_poses = first_poses;
  options.start.seed = run.options().seed;
  options.finds_lags = files.footage.lags.empty();

  CaptureEnd end{};
  try {
    end = capture(run.engine(), footage, run.range(), body, options, writer);
  } catch (const ViewsDisagree& disagreement) {
    throw files.footage.misfit(disagreement.what());
  } catch (const Error&) {
    writer.finish();
    throw;
  }
  writer.finish();
  if (end.has_frames && !end.found_subject) {
    throw file_error(
        footage.source(0).name(),
        fmt::format("no frame from {} on shows a subject{}; {}", run.range().begin,
                    footage.names().size() > 1 ? " in two views" : "",
                    footage.extracts_silhouettes() ? "check that each background is its view's empty scene"
                                                   : "silhouettes must be white on black"));
  }
  run.finish_stream(footage.source(0), end.ended_early);
}

std::unique_ptr<Job> make_body_job() { return std::make_unique<BodyJob>(); }

}  // namespace marey
