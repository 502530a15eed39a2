#include "jobs/body_job.hpp"

#include <fmt/format.h>

#include "engine/body/doubts.hpp"
#include "engine/body/drawing.hpp"
#include "engine/body/smoothing.hpp"
#include "io/export/motion_output.hpp"
#include "io/multiview/mosaic.hpp"
#include "io/shape_file.hpp"
#include "jobs/calls/tensors.hpp"
#include "jobs/job_session.hpp"

namespace marey {
namespace {

/// Hands a capture's rows to the files, the overlay and the user.
class BodyWriter final : public capture::CaptureListener {
 public:
  BodyWriter(JobRun& run, const BodyFiles& files, BodySettings& settings, const BodyInputs& inputs,
             const std::function<void(const body::JointsRow&)>& see)
      : run_(run),
        files_(files),
        settings_(settings),
        inputs_(inputs),
        footage_(inputs.footage),
        body_(inputs.body),
        see_(see),
        smoother_(body_, settings.smooth_hz, [this](const body::PoseRow& row) { write(row); }) {
    const double rate = footage_.source(0).frame_rate();
    const io::ExportOptions options{rate, settings.angles, settings.limb_confidence};
    for (const std::string& out : files.outs) {
      const Path path = io::ending_of(out).empty() || std::filesystem::is_directory(out)
                            ? file_or_within(out, "joints.csv")
                            : Path(out);
      outputs_.push_back(
          &run.create_with(path, [&] { return io::open_motion_output(path, body_, options); }));
    }
    if (!files.save_shape.empty()) shape_file_ = &run.create<io::TextOutput>(files.save_shape);
    if (run.options().overlay.empty()) return;
    mosaic_.emplace(run.engine(), footage_, open_pictures(run, files.footage, footage_));
    overlay_ = run.create_overlay(footage_.source(0), mosaic_->size());
  }

  void between_frames() override { run_.stop_if_asked(); }

  void found(const body::Subject& subject, std::int64_t frame) override {
    announce_subject(run_, files_, inputs_, settings_, subject, frame);
    run_.begin_no_earlier(footage_.first_frame());
    for (io::MotionOutput* output : outputs_) output->begin(subject.ground);
    if (shape_file_ != nullptr) shape_file_->write(io::shape_as_toml(body_, subject.shape));
    cameras_ = footage_.setup().cameras;
    scale_world(cameras_, subject.metres_per_unit);
  }

  Pipeline& compile(const Graph& graph, const body::TrackerValues& /*values*/,
                    std::vector<ValueId> outputs) override {
    return run_.compile(graph, outputs);
  }

  void add(const body::PoseRow& row, std::span<const DrawnPart> parts) {
    doubts_.add(row);
    smoother_.add(row);
    if (overlay_ != nullptr) draw(row, parts);
    run_.finish_frame(footage_.source(0));
  }

  /// Also when the capture broke off, so that the frames so far reach the files.
  void finish() {
    smoother_.finish();
    for (const std::string& line : doubts_.describe()) run_.warn(line);
  }

 private:
  void write(const body::PoseRow& row) {
    for (io::MotionOutput* output : outputs_) output->write(row);
    if (see_)
      see_({row.frame, row.time_s, row.state ? std::optional(body_.joints(*row.state)) : std::nullopt,
            row.confidence});
  }

  void draw(const body::PoseRow& row, std::span<const DrawnPart> parts) {
    mosaic_->show(row.frame);
    const std::size_t count = body_.model.part_count;
    for (std::size_t view = 0; row.state && view < cameras_.size(); ++view) {
      const auto& [image, scale] = mosaic_->tiles()[view];
      body::draw_body(image, scale, body_.kind, parts.subspan(view * count, count), cameras_[view],
                      body_.joints(*row.state));
    }
    overlay_->write(mosaic_->captioned(fmt::format("frame {}  confidence {:.2f}", row.frame, row.confidence)),
                    row.time_s);
  }

  JobRun& run_;
  const BodyFiles& files_;
  BodySettings& settings_;
  const BodyInputs& inputs_;
  const io::Footage& footage_;
  const body::Body& body_;
  const std::function<void(const body::JointsRow&)>& see_;
  body::PoseSmoother smoother_;
  body::Doubts doubts_;
  std::vector<io::MotionOutput*> outputs_;
  io::TextOutput* shape_file_ = nullptr;
  std::optional<io::Mosaic> mosaic_;
  io::VideoOutput* overlay_ = nullptr;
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
        output("out", files_.outs, required_file, "F", "a .csv, .trc, .bvh or .c3d file; may repeat"),
        file("first-pose", files_.first_pose, optional_file, "F.csv",
             "start from these joints, as CSV in the rig's axes or as TRC"),
        corrections_parameter(files_.corrections),
        file("shape", files_.shape, optional_file, "F.toml", "the subject's shape, from --save-shape"),
        output("save-shape", files_.save_shape, optional_file, "F.toml",
               "write the subject's shape, for their other trials")};
    for (const Parameters& rows : {files_.footage.parameters(), own, settings_.parameters()})
      table.insert(table.end(), rows.begin(), rows.end());
    return table;
  }

  void run(JobRun& run) override { track_body(run, files_, settings_); }

  void deliver(JobRun& run) override {
    track_body(run, files_, settings_, [&](const body::JointsRow& row) {
      Joints nobody;
      nobody.fill({NAN, NAN, NAN});
      run.deliver({row.frame,
                   row.time_s,
                   {{"joints", rows_tensor(row.joints.value_or(nobody),
                                           [](Vec3 p) {
                                             return std::array{p.x, p.y, p.z};
                                           })},
                    {"confidence", number_tensor(row.confidence)}}});
    });
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    return make_body_take(
        run, [this] { return files_; }, settings_, [] { return false; }, "body.trc");
  }

 private:
  BodyFiles files_;
  BodySettings settings_;
};

}  // namespace

void track_body(JobRun& run, const BodyFiles& files, BodySettings& settings,
                const std::function<void(const body::JointsRow&)>& see) {
  BodyInputs inputs = open_body_inputs(run, files, settings);
  BodyWriter writer(run, files, settings, inputs, see);
  const capture::CaptureOptions options = resolve_capture(run, files, inputs, settings);
  capture::Capture capture(run.engine(), inputs.footage, run.range(), inputs.body, options, writer);
  std::set<std::int64_t> corrected;
  try {
    while (const auto frame = capture.next()) {
      writer.add(frame->row, frame->parts);
      if (frame->tracked && options.corrections.contains(frame->row.frame))
        corrected.insert(frame->row.frame);
    }
  } catch (const multiview::ViewsDisagree& disagreement) {
    throw files.footage.misfit(disagreement.what());
  } catch (const Error&) {
    writer.finish();
    throw;
  }
  writer.finish();
  require_subject(run, inputs.footage, capture);
  for (const auto& [frame, joints] : options.corrections) {
    if (!corrected.contains(frame))
      run.warn(fmt::format("{}: frame {} is not tracked, so its correction is not used", files.corrections,
                           frame));
  }
  run.finish_stream(inputs.footage.source(0), capture.ended_early());
}

std::unique_ptr<Job> make_body_job() { return std::make_unique<BodyJob>(); }

}  // namespace marey
