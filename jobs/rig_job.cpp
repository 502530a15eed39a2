#include <fmt/format.h>

#include "engine/body/ground.hpp"
#include "engine/geometry/rig.hpp"
#include "io/rigs/rig_file.hpp"
#include "jobs/capture/capture.hpp"
#include "jobs/footage_files.hpp"
#include "jobs/job_session.hpp"
#include "jobs/unit_setting.hpp"

namespace marey {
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

/// The cameras alone, in their room.
class RigTake final : public JobSession {
 public:
  explicit RigTake(std::function<Room()> read_room) : read_room_(std::move(read_room)) {}

  SessionInfo build(const LayerChoices& /*choices*/) override {
    room_ = std::make_shared<const Room>(read_room_());
    return {.frames = {0, 1}, .usual_out = "rig.toml"};
  }

  bool cue(const SeekPosition& /*cue*/) override { return is_cued_ = true; }

  std::optional<Step> next(bool /*runs_ahead*/) override {
    if (!std::exchange(is_cued_, false)) return std::nullopt;
    return Step{.show = [this] { return FrameResult{.room = room_}; }};
  }

 private:
  std::function<Room()> read_room_;
  std::shared_ptr<const Room> room_;
  bool is_cued_ = false;
};

class RigJob final : public Job {
 public:
  [[nodiscard]] About about() const override {
    return {"rig", "Describe a calibration, check it against footage, or convert it to TOML",
            "marey rig Calib.qca.txt --views cam?.mp4 --backgrounds empty?.mp4 --out calibration.toml"};
  }

  Parameters parameters() override {
    using enum Parameter::Role;
    Parameters table = files_.parameters();
    table.insert(table.begin(),
                 file("rig", files_.rig, operand, "RIG...", "a file, a folder, or a file for each camera"));
    table.push_back(
        output("out", out_, optional_file, "RIG.toml", "write it as TOML; with --unit, in metres"));
    table.push_back(unit_parameter(unit_));
    table.push_back(height_parameter(height_m_));
    return table;
  }

  void run(JobRun& run) override {
    if (!run.options().overlay.empty())
      throw UsageError("rig draws no overlay; `marey hull` shows how the views agree");
    if (!out_.empty() && io::ending_of(out_) != ".toml")
      throw UsageError(out_ + ": a rig is written as a .toml file");
    const Rig whole = open_rig(run, files_);
    if (files_.views.empty() && files_.silhouettes.empty() && files_.backgrounds.empty()) {
      const Rig rig = cameras_in_use(files_, whole);
      convert(run, rig);
      return run.say(describe_cameras(rig) + describe_guess(whole.cameras));
    }

    io::Footage footage = open_footage(run, files_, {.may_use_median = true});
    Rig rig = cameras_in_use(files_, whole);
    if (rig.names.size() < 2) throw UsageError("one camera is in use, but a check takes at least two");
    for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
      if (rig.cameras[i].width == 0) rig.cameras[i] = footage.setup().cameras[i];
    }
    convert(run, rig);
    run.say(describe_cameras(rig));
    try {
      check(run, footage);
    } catch (const multiview::ViewsDisagree& disagreement) {
      throw files_.misfit(disagreement.what());
    }
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    return std::make_unique<RigTake>([this, &run] {
      const Rig whole = open_rig(run, files_);
      Rig rig = cameras_in_use(files_, whole);
      run.note(describe_guess(whole.cameras));
      scale_world(rig.cameras, metres_per(unit_).value_or(multiview::guess_metres_per_unit(whole.cameras)));
      return Room{rig.names, rig.cameras, {body::guess_up(whole.cameras, nullptr)}};
    });
  }

 private:
  void convert(JobRun& run, Rig rig) const {
    scale_world(rig.cameras, metres_per(unit_).value_or(1));
    if (!out_.empty()) run.create<io::TextOutput>(out_, io::rig_as_toml(rig));
  }

  [[nodiscard]] std::string describe_guess(const std::vector<Camera>& cameras) const {
    const Unit unit = unit_ == Unit::automatic ? unit_of(multiview::guess_metres_per_unit(cameras)) : unit_;
    return fmt::format("going by the cameras alone, the rig is in {} with {} up\n", name_of(unit),
                       body::describe_direction(body::guess_up(cameras, nullptr)));
  }

  void check(JobRun& run, io::Footage& footage) const {
    const auto stop_if_asked = [&run] { run.stop_if_asked(); };
    capture::LookAhead scout(run.engine(), footage, stop_if_asked);
    const int frames = capture::CaptureOptions().look_ahead;
    capture::FrameWindow stretch =
        capture::read_checked_window(scout, footage, run.range(), frames, files_.lags.empty());
    if (stretch.broke_off) std::rethrow_exception(stretch.broke_off);
    const bool has_backgrounds = !files_.backgrounds.empty() || !files_.silhouettes.empty();
    if (stretch.frames.empty() && has_backgrounds)
      throw io::file_error(footage.source(0).name(),
                           "no frame shows a subject in two views, so there is nothing to check the rig by");

    std::vector<std::string> astray;
    const multiview::ViewCheck survey = multiview::check_views(stretch.frames, scout.packer().cameras());
    run.say("how far each view's silhouettes are from agreeing with the others', over the subject's size:\n");
    for (std::size_t view = 0; view < survey.gaps.size(); ++view) {
      const float gap = survey.gaps[view];
      run.say(fmt::format("  {}  {}\n", footage.names()[view],
                          std::isnan(gap) ? "not known" : fmt::format("{:.1f}%", 100 * gap)));
      if (gap > multiview::max_view_error)
        astray.push_back(fmt::format("{} as '{}'", footage.source(static_cast<int>(view)).name().string(),
                                     footage.names()[view]));
    }
    if (!astray.empty() && has_backgrounds) {
      throw multiview::ViewsDisagree(fmt::format(
          "{} {} off by over {:.0f}%; check the order, the calibration and the silhouettes",
          fmt::join(astray, ", "), astray.size() == 1 ? "is" : "are", 100 * multiview::max_view_error));
    }

    const body::Body body = body::make_body(BodyKind::capsules);
    body::Initialiser initialiser(run.engine(), scout.packer(), footage.whole_rig(), body,
                                  {.metres_per_unit = metres_per(unit_),
                                   .height_m = given_height(height_m_),
                                   .seed = static_cast<std::uint32_t>(run.options().seed)},
                                  stop_if_asked);
    const bool has_started =
        astray.empty() && (files_.lags.empty() ? capture::start_synchronised(initialiser, scout, footage,
                                                                             stretch, run.range(), frames)
                                               : initialiser.start(stretch.frames));
    if (const std::string lags = capture::describe_lags(footage); !lags.empty()) run.say(lags + "\n");
    if (has_started) {
      const body::Subject& subject = *initialiser.subject();
      if (!subject.size_doubt.empty()) run.warn(subject.size_doubt);
      return run.say(
          fmt::format("the rig fits its views; it is in {} with {} up, and the subject is {:.2f} m tall\n",
                      name_of(unit_of(subject.metres_per_unit)), body::describe_direction(subject.ground.up),
                      body.height(subject.shape)));
    }
    if (has_backgrounds && initialiser.hull_size()) require_plausible_if_person(*initialiser.hull_size());
    run.say(has_backgrounds ? "the rig fits its views, which show no person to measure it by\n"
                            : "the sizes fit, but the views alone gave no clear silhouettes to check more "
                              "by; add --backgrounds\n");
    run.say(describe_guess(footage.whole_rig()));
  }

  FootageFiles files_;
  std::string out_;
  Unit unit_ = Unit::automatic;
  double height_m_ = 0;
};

}  // namespace

std::unique_ptr<Job> make_rig_job() { return std::make_unique<RigJob>(); }

}  // namespace marey
