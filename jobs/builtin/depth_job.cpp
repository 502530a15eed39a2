#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/depth/depth.hpp"
#include "io/image_files.hpp"
#include "jobs/builtin/footage_files.hpp"
#include "jobs/builtin/model_room.hpp"
#include "jobs/builtin/shared_parameters.hpp"
#include "jobs/graph_driver.hpp"
#include "jobs/types/images.hpp"
#include "jobs/types/volumes.hpp"

namespace marey::jobs {
namespace {

/// The reference and the cameras nearest to it.
struct DepthViews {
  io::Sources sources;
  Rig rig;
  std::vector<Camera> relative;
  io::Frames frames;
  std::vector<depth::SharedFeatures> overlaps;
};

class DepthJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {
        .name = "depth",
        .summary = "Measure one view's depth from calibrated views around it",
        .example =
            "marey depth --rig sparse/0 --views images --reference 0007.jpg --out depth.pfm --out points.ply",
        .usual_out = "depth.pfm",
        .batch_example = "trials/* --rig '{}/sparse/0' --views '{}/images'",
        .handed_images = {},
        .has_overlay = false};
  }

  Parameters parameters() override {
    using namespace option;
    const Parameters own{
        file("rig", files_.rig, required_file, "RIG...",
             "the calibration, in any format that marey rig reads")
            .with(Parameter::rig),
        file("views", files_.views, required_file, "IMAGE...",
             "named after the cameras, or in their order; or a folder of them"),
        text("reference", reference_, optional_file, "NAME",
             "the camera or image whose depth is measured; else the first view"),
        text("cameras", files_.cameras, optional_file, "NAME...", "use only these cameras, in this order"),
        out(outs_, "F", "depth as .pfm, in which 0 is unknown, or points as .ply; may repeat"),
        output("confidence", confidence_, "F.png", "from 0 to 255"),
        number("min-confidence", options_.min_confidence, 0, 1, "", "below it, depth is unknown"),
        number("shadow", options_.shadow, 0, 1, "",
               "pixels darker than this share of white are trusted less"),
        number("near", options_.near, 0, 1e6, "", "the least depth, in the rig's unit; 0 finds it"),
        number("far", options_.far, 0, 1e6, "", "the most; 0 finds it"),
        number("planes", options_.planes, 0, max_volume_levels, "", "0 takes one for each pixel of parallax"),
        number("neighbours", options_.neighbours, 1, max_sweep_views - 1, "",
               "the most views to compare with"),
        number("window", options_.window, 0, 9, "px",
               "its side, rounded up to odd; 0 suits the image's size")};
    const auto penalty = [this](bool is_jump, const char* name, const char* help) {
      return number(name, is_jump ? options_.jump_penalty : options_.step_penalty, 0, max_penalty, "", help);
    };
    return joined({grouped("Matching", {"shadow", "planes", "neighbours", "window"}, own),
                   volume_parameters(options_.aggregation, penalty, options_.memory_mb)});
  }

 private:
  void define_builtin(Definition& job) override {
    std::vector<std::string> depth_files, point_files;
    for (const std::string& out : outs_) {
      if (names_folder(out)) {
        depth_files.push_back(within(out, "depth.pfm"));
        point_files.push_back(within(out, "points.ply"));
      } else if (io::ending_of(out) == ".pfm" || io::ending_of(out) == ".ply") {
        (io::ending_of(out) == ".pfm" ? depth_files : point_files).push_back(out);
      } else {
        throw UsageError(out + ": depth is written as .pfm or .ply, or into a folder");
      }
    }
    if (!confidence_.empty() && !io::has_image_ending(confidence_))
      throw UsageError(confidence_ + ": this must be an image, such as a .png file");

    // The first pass reads the views, and finds what they have in common.
    const DepthViews& views = job.cache.keep("", [&] { return open(job.run); });
    job.read(views.sources);
    job.limit_to_one_result();
    job.hooks.open_reader = [&views](io::FrameRange /*range*/) { return read_once(views.frames); };

    const depth::SweepPlan plan = plan_for(job.run, views);
    const auto greys =
        job.bind_input<GreySet>("views", views.frames.grey.shape, std::mem_fn(&io::Frames::grey));
    const depth::DepthValues values = depth::add_depth(job, greys, views.relative, plan, options_);
    const ModelRoom model(views.rig.names, views.rig.cameras, 2 / (1 / plan.near + 1 / plan.far));
    job.room = model.room;

    job.add_output("confidence", image_type(values.confidence, ImageKind::heat),
                   {.files = {confidence_},
                    .help = "how well the views bear the depth out",
                    .layer = OutputOptions::Layer::hidden});
    job.add_output("depth", image_type(values.depth, ImageKind::depth),
                   {.files = depth_files, .help = "bright is near"});
    job.add_output("surface", depth_surface_type(values.depth, views.rig.cameras[0], model.scale),
                   {.files = point_files, .help = "the depth in the 3D view"});
    if (job.is_viewed()) return;
    job.hooks.check_needs = {values.depth};
    job.hooks.check = [=, this, &job](const Frame& frame) {
      check(job, frame.get(values.depth), plan);
      return true;
    };
  }

  void check(const Definition& job, ImageView<const float> depth, const depth::SweepPlan& plan) {
    const auto known =
        std::count_if(depth.data, depth.data + depth.size.area(), [](float one) { return one > 0; });
    const double share = static_cast<double>(known) / static_cast<double>(depth.size.area());
    job.run.stop_if_asked();
    // A few pixels agree by chance.
    if (known == 0 || (!plan.has_matches && share < 0.02)) {
      throw io::file_error(job.lead->name(),
                           "the other views bear out hardly any of its depths; check that the rig is theirs, "
                           "--near and --far, and --min-confidence");
    }
    job.run.listener.note(fmt::format(
        "{:.0f}% of the pixels have a depth{}", 100 * share,
        share < 0.1 ? "; for plain surfaces, try a larger --window or a lower --min-confidence" : ""));
    // The report says what was chosen.
    options_.near = plan.near;
    options_.far = plan.far;
    options_.planes = plan.planes;
  }

  [[nodiscard]] int reference_among(const Rig& rig, const std::vector<std::string>& inputs) const {
    const Path wanted = reference_.empty() ? files_.views.front() : reference_;
    for (int i = 0; i < std::ssize(inputs); ++i) {
      const Path input = inputs[i];
      if (input == wanted ||
          (!reference_.empty() &&
           (rig.names[i] == wanted || input.filename() == wanted.filename() || input.stem() == wanted)))
        return i;
    }
    if (reference_.empty()) return 0;
    throw UsageError(fmt::format(
        "the reference '{}' is none of the views, whose cameras are {}", reference_,
        fmt::join(std::span(rig.names).first(std::min<std::size_t>(rig.names.size(), max_views)), ", ")));
  }

  DepthViews open(Run& run) const {
    DepthViews views;
    const Rig rig = cameras_in_use(files_, open_rig(run, files_));
    const auto inputs = inputs_for(files_, rig.names, "--views", files_.views);
    for (const std::string& input : inputs) run.files.protect(input);
    if (inputs.size() < 2) throw UsageError("depth takes two views or more");
    const int reference = reference_among(rig, inputs);
    std::vector<int> chosen = depth::cameras_near(rig.cameras, reference);
    if (chosen.empty())
      throw io::file_error(inputs[reference],
                           "no other camera faces its way, so they have nothing in common");
    chosen.insert(chosen.begin(), reference);
    chosen.resize(std::min<std::size_t>(chosen.size(), max_sweep_views));

    std::vector<std::string> files;
    for (const int i : chosen) files.push_back(inputs[i]);
    const io::Sources& sources = views.sources = run.inputs.open(files);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      require_size_for_sift(files[i], sources[i]->size(), {});
      views.rig.names.push_back(rig.names[chosen[i]]);
      views.rig.cameras.push_back(
          camera_for(run, files_, rig.names[chosen[i]], rig.cameras[chosen[i]], *sources[i]));
      views.relative.push_back(depth::seen_from(views.rig.cameras[0], views.rig.cameras[i]));
    }
    if (io::shape_of(sources).pixels() > std::numeric_limits<int>::max())
      throw UsageError(
          "the views are past the limit of 2000 megapixels together; choose fewer with --cameras");

    const std::int64_t frame = run.options.range().begin;
    const auto frames =
        io::FrameFeed(run.engine(), sources, {frame, frame + 1}, static_cast<int>(sources.size())).next();
    if (!frames)
      throw io::file_error(sources[0]->name(), fmt::format("it or another view ends before frame {}", frame));
    views.frames = *frames;
    views.overlaps =
        depth::find_overlaps(run.engine(), frames->grey.view(), views.relative, [&] { run.stop_if_asked(); });
    return views;
  }

  [[nodiscard]] depth::SweepPlan plan_for(const Run& run, const DepthViews& views) const {
    try {
      const depth::SweepPlan plan =
          depth::plan_sweep(views.frames.first().view(), views.relative, views.overlaps, options_);
      std::vector<std::string> names;
      for (const int view : std::span(plan.views).subspan(1)) names.push_back(views.rig.names[view]);
      run.listener.note(fmt::format("{}: {} planes from {:.4g} to {:.4g}, against {}", views.rig.names[0],
                                    plan.planes, plan.near, plan.far, fmt::join(names, ", ")));
      return plan;
    } catch (const Error& error) {
      throw io::file_error(views.sources[0]->name(), error.what());
    }
  }

  FootageFiles files_;
  std::string reference_;
  std::vector<std::string> outs_;
  std::string confidence_;
  depth::DepthOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_depth_job() { return std::make_unique<DepthJob>(); }

}  // namespace marey::jobs
