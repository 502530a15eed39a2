#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/body/ground.hpp"
#include "engine/multiview/rig_drawing.hpp"
#include "engine/multiview/view_check.hpp"
#include "engine/opencv_views.hpp"
#include "io/image_files.hpp"
#include "io/rigs/rig_file.hpp"
#include "jobs/builtin/shared_parameters.hpp"
#include "jobs/builtin/unit_setting.hpp"
#include "jobs/calibration/rig_check.hpp"
#include "jobs/types/tables.hpp"

namespace marey::jobs {
namespace {

std::string describe_cameras(const Rig& rig) {
  const std::size_t width = std::ranges::max(rig.names, {}, &std::string::size).size();
  std::string text = fmt::format("{} camera{}, read as {}\n", rig.names.size(),
                                 rig.names.size() == 1 ? "" : "s", rig.format);
  for (std::size_t i = 0; i < rig.names.size(); ++i) {
    const Camera& camera = rig.cameras[i];
    const Vec3 centre = position_of(camera) + Vec3{};  // No "-0".
    const bool is_ideal = std::ranges::count(camera.distortion, 0.0F) == std::ssize(camera.distortion);
    text += fmt::format("  {:{}}  {:>9}  focal length {:.1f} px, {}, at ({:.4g})\n", rig.names[i], width,
                        camera.width > 0 ? fmt::format("{}x{}", camera.width, camera.height) : "no size",
                        camera.fx,
                        camera.fisheye != 0 ? "fisheye"
                        : is_ideal          ? "no distortion"
                                            : "with distortion",
                        fmt::join(std::array{centre.x, centre.y, centre.z}, ", "));
  }
  return text;
}

class RigJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "rig",
            .summary = "Describe or draw a calibration, check it against footage, or convert it",
            .example = "marey rig Calib.qca.txt --views cam?.mp4 --out calibration.toml --out rig.png",
            .usual_out = "rig.toml",
            .handed_images = {},
            .has_overlay = false,
            .can_batch = false,
            .can_profile = false};
  }

  Parameters parameters() override {
    using namespace option;
    const Parameter rig =
        file("rig", files_.rig, operand, "RIG...", "a file, a folder, or a file for each camera");
    const Parameters own{
        file("keypoints", inputs_.keypoints, optional_file, "INPUT...", "another detector's, as for body"),
        networks_parameter(inputs_.networks),
        out(outs_, "F", "a .toml file, with --unit in metres; or a .png or .jpg picture; may repeat",
            optional_file),
        unit_parameter(unit_), height_parameter(height_m_)};
    return joined({{rig.with(Parameter::rig)}, files_.parameters(), own});
  }

 private:
  /// It has no graph and no images: one empty frame carries the rig to its file, or to the 3D view.
  void define_builtin(Definition& job) override {
    job.limit_to_one_result();
    const Rig whole = open_rig(job.run, files_);
    rig_ = cameras_in_use(files_, whole);
    subject_.reset();
    std::vector<std::string> tomls, pictures;
    for (const std::string& out : outs_) {
      if (io::ending_of(out) != ".toml" && !io::has_image_ending(out))
        throw UsageError(out + ": a rig is written as a .toml file, or drawn as a .png or .jpg");
      (io::has_image_ending(out) ? pictures : tomls).push_back(out);
    }
    job.add_output("rig",
                   text_type("", [this] { return io::rig_as_toml(scaled(metres_per(unit_).value_or(1))); }),
                   {.files = tomls});
    const auto open_picture = [=, this](Definition& own, const std::string& name, const std::string& path) {
      const auto encoded = [=, this, &own] { return io::encode_image(path, picture(own.run, whole)); };
      return text_type("", encoded).open_file(own, name, path);
    };
    job.add_output("picture", {.open_file = open_picture}, {.files = pictures});
    if (!job.is_viewed()) {
      job.hooks.before_frames = [this, whole, &run = job.run] { describe(run, whole); };
      return;
    }
    job.run.listener.note(describe_guess(whole.cameras));
    const Rig shown = scaled(metres_per(unit_).value_or(multiview::guess_metres_per_unit(whole.cameras)));
    job.room = std::make_shared<const Room>(
        Room{shown.names, shown.cameras, {body::guess_up(whole.cameras, nullptr)}});
  }

  [[nodiscard]] Rig scaled(float factor) const {
    Rig rig = rig_;
    scale_world(rig.cameras, factor);
    return rig;
  }

  void describe(Run& run, const Rig& whole) try {
    if (!inputs_.has_footage())
      return run.listener.say(describe_cameras(rig_) + describe_guess(whole.cameras));
    inputs_.start = {.metres_per_unit = metres_per(unit_),
                     .height_m = given_height(height_m_),
                     .seed = static_cast<std::uint32_t>(run.options.seed)};
    const RigCheck check = check_rig(run, inputs_, [&](const std::vector<Camera>& fitted) {
      for (std::size_t i = 0; i < rig_.cameras.size(); ++i) {
        if (rig_.cameras[i].width == 0) rig_.cameras[i] = fitted[i];
      }
      fitted_ = fitted;
      run.listener.say(describe_cameras(rig_));
    });
    subject_ = check.subject;
    if (subject_) {
      if (!subject_->size_doubt.empty()) run.listener.warn(subject_->size_doubt);
      return run.listener.say(fmt::format(
          "the rig fits its views; it is in {} with {} up, and the subject is {:.2f} m tall\n",
          name_of(unit_of(subject_->metres_per_unit)), body::describe_direction(subject_->ground.up),
          body::make_body(BodyKind::capsules).height(subject_->shape)));
    }
    run.listener.say(
        check.is_conclusive
            ? "the rig fits its views, which show no person to measure it by\n"
            : "the sizes fit, but the views alone gave no person and no clear silhouettes to check more "
              "by; add --backgrounds\n");
    run.listener.say(describe_guess(whole.cameras));
  } catch (const multiview::ViewsDisagree& disagreement) {
    // A run that fails publishes nothing, but this is when the picture is wanted most.
    for (const std::string& out : outs_) {
      if (io::has_image_ending(out) && !fitted_.empty())
        io::write_file(out, io::encode_image(out, picture(run, whole)));
    }
    throw files_.misfit(disagreement.what());
  }

  [[nodiscard]] std::string describe_guess(const std::vector<Camera>& cameras) const {
    const Unit unit = unit_ == Unit::automatic ? unit_of(multiview::guess_metres_per_unit(cameras)) : unit_;
    return fmt::format("going by the cameras alone, the rig is in {} with {} up\n", name_of(unit),
                       body::describe_direction(body::guess_up(cameras, nullptr)));
  }

  /// Without a person to stand on it, the floor is taken to be at 0, unless that is not below all cameras.
  [[nodiscard]] cv::Mat picture(Run& run, const Rig& whole) const {
    Rig rig{rig_.names, inputs_.has_footage() ? fitted_ : rig_.cameras};
    scale_world(rig.cameras,
                subject_ ? subject_->metres_per_unit
                         : metres_per(unit_).value_or(multiview::guess_metres_per_unit(whole.cameras)));
    const body::Ground ground =
        subject_ ? subject_->ground : body::Ground{body::guess_up(whole.cameras, nullptr)};
    const bool has_floor = subject_ || std::ranges::all_of(rig.cameras, [&](const Camera& camera) {
                             return dot(position_of(camera), ground.up) > 0.02F;
                           });

    std::vector<cv::Mat> frames;
    for (const auto& source : files_.views.empty()
                                  ? io::Sources()
                                  : run.inputs.open(inputs_for(files_, rig.names, "--views", files_.views))) {
      const auto frame = run.engine().allocate<ColourImage>(source->size());
      source->seek(run.options.range().begin);
      if (!source->read({}, frame.view())) throw ends_before(*source, run.options.range().begin);
      frames.push_back(as_mat(frame.view()).clone());
    }
    return multiview::draw_rig(rig, body::z_up_from_rig(ground), has_floor, frames);
  }

  RigCheckInputs inputs_;
  FootageFiles& files_ = inputs_.files;
  std::vector<std::string> outs_;
  Unit unit_ = Unit::automatic;
  double height_m_ = 0;
  Rig rig_;                     ///< The cameras in use.
  std::vector<Camera> fitted_;  ///< The same, at the sizes of their footage.
  std::optional<body::Subject> subject_;
};

}  // namespace

std::unique_ptr<Job> make_rig_job() { return std::make_unique<RigJob>(); }

}  // namespace marey::jobs
