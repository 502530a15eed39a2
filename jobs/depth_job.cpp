#include <fmt/format.h>

#include "engine/depth/depth.hpp"
#include "engine/opencv_views.hpp"
#include "io/float_images.hpp"
#include "io/image_files.hpp"
#include "jobs/calls/tensors.hpp"
#include "jobs/footage_files.hpp"
#include "jobs/layers.hpp"
#include "jobs/model_room.hpp"
#include "jobs/pair_files.hpp"
#include "jobs/vision_parameters.hpp"

namespace marey {
namespace {

/// The reference and the cameras nearest to it.
struct DepthViews {
  Rig rig;
  std::vector<Camera> relative;
  io::Frames frames;
  std::vector<depth::SharedFeatures> overlaps;
};

class DepthJob final : public Job {
 public:
  [[nodiscard]] About about() const override {
    return {
        "depth", "Measure one view's depth from calibrated views around it",
        "marey depth --rig sparse/0 --views images --reference 0007.jpg --out depth.pfm --out points.ply"};
  }

  Parameters parameters() override {
    using enum Parameter::Role;
    Parameters table{
        file("rig", files_.rig, required_file, "RIG...",
             "the calibration, in any format that marey rig reads"),
        file("views", files_.views, required_file, "IMAGE...",
             "named after the cameras, or in their order; or a folder of them"),
        phrase("reference", reference_, optional_file, "NAME",
               "the camera or image whose depth is measured; else the first view"),
        phrase("cameras", files_.cameras, optional_file, "NAME...", "use only these cameras, in this order"),
        output("out", outs_, required_file, "F",
               "depth as .pfm, in which 0 is unknown, or points as .ply; may repeat"),
        output("confidence", confidence_, optional_file, "F.png", "from 0 to 255"),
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
    for (const Parameter& row : volume_parameters(options_.aggregation, options_.step_penalty,
                                                  options_.jump_penalty, options_.memory_mb))
      table.push_back(row);
    return table;
  }

  void run(JobRun& run) override {
    refuse_overlay(run, "depth");
    require_image_name(confidence_);
    std::vector<Path> paths;
    for (const std::string& out : outs_) {
      if (names_folder(out)) {
        paths.insert(paths.end(), {Path(out) / "depth.pfm", Path(out) / "points.ply"});
      } else if (io::ending_of(paths.emplace_back(out)) != ".pfm" && io::ending_of(out) != ".ply") {
        throw UsageError(out + ": depth is written as .pfm or .ply, or into a folder");
      }
    }
    DepthViews views;
    const io::Sources sources = open(run, views);
    std::vector<io::TextOutput*> files;
    for (const Path& path : paths) files.push_back(&run.create<io::TextOutput>(path));
    auto* confidence = confidence_.empty() ? nullptr : &run.create<io::TextOutput>(confidence_);
    survey(run, sources, views);

    Graph graph;
    const depth::SweepPlan plan = plan_for(run, views, sources);
    const depth::DepthValues values = depth::add_depth(
        graph, graph.input<GreySet>("views", io::shape_of(sources)), views.relative, plan, options_);
    const Pending result = run.compile(graph, {values.depth, values.confidence}).submit(views.frames.grey);
    const auto depth = result.get(values.depth);
    const auto known =
        std::count_if(depth.data, depth.data + depth.size.area(), [](float one) { return one > 0; });
    const double share = static_cast<double>(known) / static_cast<double>(depth.size.area());
    run.stop_if_asked();
    // A few pixels agree by chance.
    if (known == 0 || (!plan.has_matches && share < 0.02)) {
      throw io::file_error(sources[0]->name(),
                           "the other views bear out hardly any of its depths; check that the rig is theirs, "
                           "--near and --far, and --min-confidence");
    }

    for (io::TextOutput* file : files) {
      file->write(io::ending_of(file->path()) == ".pfm"
                      ? io::image_as_pfm(depth)
                      : depth::depth_as_ply(views.rig.cameras[0], depth, views.frames.colour.view()[0]));
    }
    if (confidence != nullptr)
      confidence->write(io::encode_image(confidence_, as_mat(result.get(values.confidence))));
    run.note(fmt::format(
        "{:.0f}% of the pixels have a depth{}", 100 * share,
        share < 0.1 ? "; for plain surfaces, try a larger --window or a lower --min-confidence" : ""));
    options_.near = plan.near, options_.far = plan.far, options_.planes = plan.planes;
    if (run.options().delivers) {
      run.deliver({views.frames.index,
                   views.frames.time_s,
                   {{"depth", image_tensor<float>(result, values.depth)},
                    {"confidence", image_tensor<std::uint8_t>(result, values.confidence)}}});
    }
    run.finish_one_of(1);
  }

  void deliver(JobRun& job_run) override { run(job_run); }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    const auto views = std::make_shared<DepthViews>();
    io::Sources opened = open(run, *views);
    survey(run, opened, *views);
    return make_graph_take(run, std::move(opened), [this, &run, views](const io::Sources& sources) {
      const depth::SweepPlan plan = plan_for(run, *views, sources);
      const ModelRoom model(views->rig.names, views->rig.cameras, 2 / (1 / plan.near + 1 / plan.far));
      Recipe recipe{.usual_out = "depth.pfm", .room = model.room, .has_one_frame = true};
      recipe.submit = [](Pipeline& pipeline, const io::Frames& frames) {
        return pipeline.submit(frames.grey);
      };
      const depth::DepthValues values =
          depth::add_depth(recipe.graph, recipe.graph.input<GreySet>("views", io::shape_of(sources)),
                           views->relative, plan, options_);
      const auto read_surface = [=](const Pending& result, const Content* /*earlier*/) {
        Surface surface{depth::depth_as_mesh(views->rig.cameras[0], result.get(values.depth))};
        surface.outlines.resize(1);
        model.rescale(surface.mesh.vertices);
        return surface;
      };
      recipe.layers = {image_layer({"confidence", "how well the views bear the depth out"},
                                   Raster::Kind::heat, values.confidence),
                       image_layer({"depth", "bright is near", true}, Raster::Kind::depth, values.depth),
                       {{"surface", "the depth in the 3D view", true}, {values.depth}, read_surface}};
      return recipe;
    });
  }

 private:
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

  io::Sources open(JobRun& run, DepthViews& views) const {
    const Rig rig = cameras_in_use(files_, open_rig(run, files_));
    const auto inputs = inputs_for(files_, rig.names, "--views", files_.views);
    for (const std::string& input : inputs) run.protect(input);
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
    io::Sources sources = run.open(files);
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
    return sources;
  }

  static void survey(JobRun& run, const io::Sources& sources, DepthViews& views) {
    const std::int64_t frame = run.range().begin;
    const auto frames =
        io::FrameFeed(run.engine(), sources, {frame, frame + 1}, static_cast<int>(sources.size())).next();
    if (!frames)
      throw io::file_error(sources[0]->name(), fmt::format("it or another view ends before frame {}", frame));
    views.frames = *frames;
    views.overlaps =
        depth::find_overlaps(run.engine(), frames->grey.view(), views.relative, [&] { run.stop_if_asked(); });
  }

  [[nodiscard]] depth::SweepPlan plan_for(const JobRun& run, const DepthViews& views,
                                          const io::Sources& sources) const {
    try {
      const depth::SweepPlan plan =
          depth::plan_sweep(views.frames.first().view(), views.relative, views.overlaps, options_);
      std::vector<std::string> names;
      for (const int view : std::span(plan.views).subspan(1)) names.push_back(views.rig.names[view]);
      run.note(fmt::format("{}: {} planes from {:.4g} to {:.4g}, against {}", views.rig.names[0], plan.planes,
                           plan.near, plan.far, fmt::join(names, ", ")));
      return plan;
    } catch (const Error& error) {
      throw io::file_error(sources[0]->name(), error.what());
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

}  // namespace marey
