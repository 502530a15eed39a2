#include <fmt/format.h>

#include "engine/body/ground.hpp"
#include "io/rigs/rig_file.hpp"
#include "jobs/builtin/builtin_job.hpp"
#include "jobs/builtin/footage_files.hpp"
#include "jobs/builtin/unit_setting.hpp"
#include "jobs/capture/capture.hpp"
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

/// A rig may be checked with a small object too, which no unit brings near a person's size.
void require_plausible_if_person(const multiview::SubjectSize& size) {
  const bool may_be_person = size.known_height_m || size.fitting_unit() != nullptr || size.metres() >= 0.5F;
  if (may_be_person && !size.is_plausible()) throw multiview::ViewsDisagree(size.describe_fault());
}

class RigJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {
        .name = "rig",
        .summary = "Describe a calibration, check it against footage, or convert it to TOML",
        .example = "marey rig Calib.qca.txt --views cam?.mp4 --backgrounds empty?.mp4 --out calibration.toml",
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
    const Parameters own{out(out_, "RIG.toml", "write it as TOML; with --unit, in metres", optional_file),
                         unit_parameter(unit_), height_parameter(height_m_)};
    return joined({{rig.with(Parameter::rig)}, files_.parameters(), own});
  }

 private:
  /// It has no graph and no images: one empty frame carries the rig to its file, or to the 3D view.
  void define_builtin(Definition& job) override {
    if (!out_.empty() && io::ending_of(out_) != ".toml")
      throw UsageError(out_ + ": a rig is written as a .toml file");
    job.limit_to_one_result();
    const Rig whole = open_rig(job.run, files_);
    rig_ = cameras_in_use(files_, whole);
    job.add_output("rig",
                   text_type("", [this] { return io::rig_as_toml(scaled(metres_per(unit_).value_or(1))); }),
                   {.files = {out_}});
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
    if (files_.views.empty() && files_.silhouettes.empty() && files_.backgrounds.empty())
      return run.listener.say(describe_cameras(rig_) + describe_guess(whole.cameras));
    io::Footage footage = open_footage(run, files_, {.may_use_median = true});
    if (rig_.names.size() < 2) throw UsageError("one camera is in use, but a check takes at least two");
    for (std::size_t i = 0; i < rig_.cameras.size(); ++i) {
      if (rig_.cameras[i].width == 0) rig_.cameras[i] = footage.setup().cameras[i];
    }
    run.listener.say(describe_cameras(rig_));
    check(run, footage);
  } catch (const multiview::ViewsDisagree& disagreement) {
    throw files_.misfit(disagreement.what());
  }

  [[nodiscard]] std::string describe_guess(const std::vector<Camera>& cameras) const {
    const Unit unit = unit_ == Unit::automatic ? unit_of(multiview::guess_metres_per_unit(cameras)) : unit_;
    return fmt::format("going by the cameras alone, the rig is in {} with {} up\n", name_of(unit),
                       body::describe_direction(body::guess_up(cameras, nullptr)));
  }

  void check(Run& run, io::Footage& footage) const {
    const auto stop_if_asked = [&run] { run.stop_if_asked(); };
    capture::LookAhead look_ahead(run.engine(), footage, stop_if_asked);
    const int frames = capture::CaptureOptions().look_ahead;
    capture::FrameWindow window =
        capture::read_checked_window(look_ahead, footage, run.options.range(), frames, files_.lags.empty());
    if (window.broke_off) std::rethrow_exception(window.broke_off);
    const bool has_backgrounds = !files_.backgrounds.empty() || !files_.silhouettes.empty();
    if (window.frames.empty() && has_backgrounds)
      throw io::file_error(footage.source(0).name(),
                           "no frame shows a subject in two views, so there is nothing to check the rig by");

    std::vector<std::string> misfits;
    const multiview::ViewCheck survey = multiview::check_views(window.frames, look_ahead.packer().cameras());
    run.listener.say(
        "how far each view's silhouettes are from agreeing with the others', over the subject's size:\n");
    for (std::size_t view = 0; view < survey.gaps.size(); ++view) {
      const float gap = survey.gaps[view];
      run.listener.say(fmt::format("  {}  {}\n", footage.names()[view],
                                   std::isnan(gap) ? "not known" : fmt::format("{:.1f}%", 100 * gap)));
      if (gap > multiview::max_view_error)
        misfits.push_back(fmt::format("{} as '{}'", footage.source(static_cast<int>(view)).name().string(),
                                      footage.names()[view]));
    }
    if (!misfits.empty() && has_backgrounds) {
      throw multiview::ViewsDisagree(fmt::format(
          "{} {} off by over {:.0f}%; check the order, the calibration and the silhouettes",
          fmt::join(misfits, ", "), misfits.size() == 1 ? "is" : "are", 100 * multiview::max_view_error));
    }

    const body::Body body = body::make_body(BodyKind::capsules);
    body::Initialiser initialiser(run.engine(), look_ahead.packer(), footage.whole_rig(), body,
                                  {.metres_per_unit = metres_per(unit_),
                                   .height_m = given_height(height_m_),
                                   .seed = static_cast<std::uint32_t>(run.options.seed)},
                                  stop_if_asked);
    const bool has_started =
        misfits.empty() &&
        (files_.lags.empty() ? capture::start_synchronised(initialiser, look_ahead, footage, window,
                                                           run.options.range(), frames)
                             : initialiser.start(window.frames));
    if (const std::string lags = capture::describe_lags(footage); !lags.empty())
      run.listener.say(lags + "\n");
    if (has_started) {
      const body::Subject& subject = *initialiser.subject();
      if (!subject.size_doubt.empty()) run.listener.warn(subject.size_doubt);
      return run.listener.say(
          fmt::format("the rig fits its views; it is in {} with {} up, and the subject is {:.2f} m tall\n",
                      name_of(unit_of(subject.metres_per_unit)), body::describe_direction(subject.ground.up),
                      body.height(subject.shape)));
    }
    if (has_backgrounds && initialiser.hull_size()) require_plausible_if_person(*initialiser.hull_size());
    run.listener.say(has_backgrounds
                         ? "the rig fits its views, which show no person to measure it by\n"
                         : "the sizes fit, but the views alone gave no clear silhouettes to check more "
                           "by; add --backgrounds\n");
    run.listener.say(describe_guess(footage.whole_rig()));
  }

  FootageFiles files_;
  std::string out_;
  Unit unit_ = Unit::automatic;
  double height_m_ = 0;
  Rig rig_;  ///< The cameras in use.
};

}  // namespace

std::unique_ptr<Job> make_rig_job() { return std::make_unique<RigJob>(); }

}  // namespace marey::jobs
