#include <fmt/core.h>

#include "engine/flow/drawing.hpp"
#include "engine/opencv_views.hpp"
#include "io/flow_files.hpp"
#include "io/image_files.hpp"
#include "jobs/calls/routine.hpp"
#include "jobs/layers.hpp"
#include "jobs/pair_files.hpp"
#include "jobs/vision_parameters.hpp"
#include "marey/flow.hpp"

namespace marey {
namespace {

enum class FlowFormat { automatic, flo, kitti, wheel };

class FlowJob final : public RoutineJob {
 public:
  [[nodiscard]] About about() const override {
    return {"flow", "Measure every pixel's motion between two images, or through a video",
            "marey flow a.png b.png --out flow.flo --out flow.png\n  marey flow clip.mp4 --out flow "
            "--overlay flow.mp4"};
  }

  Parameters parameters() override {
    using enum Parameter::Role;
    return {file("input", inputs_, operand, "INPUT...",
                 "two images, or a video, a folder of images or a quoted glob"),
            output("out", outs_, required_file, "F",
                   "a .flo file, a .png of the colour wheel, or a folder; may repeat"),
            for_output(choice("format", format_, {"auto", "flo", "kitti", "wheel"},
                              "of a folder's files and of a .png; auto is flo in a folder")),
            output("mask", mask_, optional_file, "F.png",
                   "write the check as an image or a folder: 255 where it passes"),
            bound("check", checks_, "mark flow as unknown where the flow back does not return to its start"),
            choice("method", options_.method, {"dis", "lk", "hs"},
                   "inverse search with refinement, Lucas-Kanade, or Horn-Schunck"),
            choice("preset", options_.preset, {"fast", "balanced", "best"},
                   "at a quarter, half or all of the resolution"),
            number("smoothness", options_.smoothness, 0.01, 100, "", "over the method's own"),
            number("warps", options_.warps, 0, max_warps, "", "refinements at each level; 0 is the preset's"),
            number("max-flow", full_px_, 0, max_image_side, "px", "at full saturation; 0 follows the flow")};
  }

  void run(JobRun& run) override {
    const io::Sources sources = open(run);
    io::FrameSource& source = *sources.front();
    std::vector<std::pair<FlowFormat, PairFiles>> outputs;
    for (const std::string& out : outs_) {
      const FlowFormat format = format_of(out);
      outputs.emplace_back(format, files_at(run, out, format == FlowFormat::flo ? ".flo" : ".png"));
    }
    const auto masks = mask_.empty() ? std::nullopt : std::optional(files_at(run, mask_, ".png"));
    io::VideoOutput* overlay = run.create_overlay(source);

    Graph graph;
    const auto [ahead, back, passed] = add_to(graph, source.size());
    std::vector<ValueId> wanted{ahead.flow};
    std::vector hints{ahead.hint};
    if (checks_ || masks) {
      wanted.push_back(passed);
      hints.push_back(back.hint);
    }
    Pipeline& pipeline = run.compile(graph, wanted);

    // The first frame only leaves its pyramid. Its flow from nothing must not guide the second's.
    const auto feed = run.feed(sources, overlay != nullptr ? Reading::both : Reading::grey);
    std::optional<io::Frames> first = feed->next();
    if (first) pipeline.submit(first->first());
    for (const auto& hint : hints) pipeline.clear(hint);

    flow::FlowPainter painter(full_px_);
    const bool paints =
        overlay != nullptr ||
        std::ranges::count(outputs, FlowFormat::wheel, [](const auto& output) { return output.first; }) > 0;
    io::FrameStream stream(
        *feed, pipeline.depth(), [&](const io::Frames& frames) { return pipeline.submit(frames.first()); },
        [&] { run.stop_if_asked(); });
    bool has_pair = false;
    while (const auto finished = stream.next()) {
      const auto& [second, result] = *finished;
      if (second.follows_loss) {  // No flow is known across a damaged stretch.
        first = second;
        continue;
      }
      const auto flow = result.get(ahead.flow);
      const auto valid = checks_ ? result.get(passed) : GreyImage::ConstView{};
      ImageView<const Bgr> painted;
      if (paints) run.engine().execute([&] { painted = painter.paint(flow, valid); });
      for (const auto& [format, files] : outputs) {
        files.write(first->index, format == FlowFormat::flo ? io::flow_as_flo(flow, valid)
                                  : format == FlowFormat::kitti
                                      ? io::flow_as_kitti(flow, valid)
                                      : io::encode_image("wheel.png", as_mat(painted)));
      }
      if (masks) masks->write(first->index, io::encode_image("mask.png", as_mat(result.get(passed))));
      if (overlay != nullptr) {
        flow::draw_dense_flow(first->colour.view()[0], painted, flow);
        overlay->write(first->colour.view()[0], first->time_s);
      }
      first = second;
      has_pair = true;
      run.finish_frame(source);
    }
    if (!has_pair)
      throw io::file_error(
          source.name(),
          fmt::format("flow takes two frames, but there is none after frame {}", run.range().begin));
  }

  [[nodiscard]] Range image_counts() const override { return {1, 3}; }
  io::Sources open_for_routine(JobRun& run) override {
    return inputs_.size() == 2 ? run.open(inputs_) : open(run);
  }

  Routine routine(JobRun& /*run*/, const io::Sources& sources) override {
    require_one_size(sources);
    require_size_for_flow(*sources.front());
    const bool is_pair = sources.size() == 2;
    Routine routine{.has_one_frame = is_pair};
    const Values values = add_to(routine.graph, sources.front()->size(), is_pair);
    routine.outputs = {values.ahead.flow};
    if (checks_) routine.outputs.push_back(values.passed);
    if (!is_pair) {
      routine.after_first = [=, this](Pipeline& pipeline) {
        pipeline.clear(values.ahead.hint);
        if (checks_) pipeline.clear(values.back.hint);
      };
    }
    routine.read = [=, this](const io::Frames& /*frames*/, const Pending& result) {
      NamedTensors tensors{{"flow", image_tensor<float>(result, values.ahead.flow)}};
      if (checks_) tensors["valid"] = image_tensor<std::uint8_t>(result, values.passed);
      return tensors;
    };
    return routine;
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    return make_graph_take(run, open(run), [this](const io::Sources& sources) {
      Recipe recipe{.usual_out = inputs_.size() == 2 ? "flow.flo" : "flow", .pairs_frames = true};
      const Values values = add_to(recipe.graph, sources.front()->size());
      LayerRecipe flow = image_layer({"flow", "where each pixel lies in the next frame", true},
                                     Raster::Kind::flow, values.ahead.flow);
      LayerRecipe check =
          image_layer({"check", "dark where the flow back does not return to its start", checks_},
                      Raster::Kind::validity, values.passed);
      flow.after_first = [values](Pipeline& pipeline) { pipeline.clear(values.ahead.hint); };
      check.after_first = [values](Pipeline& pipeline) {
        pipeline.clear(values.ahead.hint);
        pipeline.clear(values.back.hint);
      };
      if (full_px_ > 0) {
        flow.read = [read = flow.read, full_px = full_px_](const Pending& result, const Content* earlier) {
          Content content = read(result, earlier);
          std::get<Raster>(content).usual_max = full_px;
          return content;
        };
      }
      recipe.layers = {flow, check};
      return recipe;
    });
  }

 private:
  struct Values {
    FlowValues ahead;
    FlowValues back;
    Value<GreyImage> passed;
  };

  /// The flow back is computed only if `passed` is wanted. With `takes_pairs`, each frame brings both images.
  Values add_to(Graph& graph, Size size, bool takes_pairs = false) const {
    const auto pyramid_of = [&](const char* input) {
      return graph.add(BuildPyramid{flow_levels(size)}, graph.input<GreyImage>(input, size));
    };
    const auto first = pyramid_of("frame");
    const auto now = takes_pairs ? pyramid_of("second frame") : first;
    const auto before = takes_pairs ? first : graph.previous(now);
    FlowOptions options = options_;
    options.keeps_hint = !takes_pairs;
    const FlowValues ahead = add_flow(graph, before, now, options);
    const FlowValues back = add_flow(graph, now, before, options);
    return {ahead, back, graph.add(CheckFlow{}, ahead.flow, back.flow)};
  }

  io::Sources open(JobRun& run) const {
    if (inputs_.size() > 2 || (inputs_.size() == 2 && !std::ranges::all_of(inputs_, io::is_one_image)))
      throw UsageError("flow takes two images, or one video, folder or glob; put a glob in quotes");
    io::Sources sources = inputs_.size() == 1 ? run.open_stream(inputs_.front()) : run.open(inputs_);
    require_one_size(sources);
    require_size_for_flow(*sources.front());
    if (sources.size() == 2) {
      sources.pop_back();
      sources.front() = run.open_series(inputs_);
    }
    return sources;
  }

  [[nodiscard]] FlowFormat format_of(const std::string& out) const {
    if (names_folder(out) || io::ending_of(out).empty())
      return format_ == FlowFormat::automatic ? FlowFormat::flo : format_;
    if (io::ending_of(out) == ".png") return format_ == FlowFormat::kitti ? format_ : FlowFormat::wheel;
    if (io::ending_of(out) == ".flo") return FlowFormat::flo;
    throw UsageError(out +
                     ": flow is written as .flo or .png, or into a folder, whose name may end in /; a video "
                     "is for --overlay");
  }

  PairFiles files_at(JobRun& run, const std::string& out, const std::string& ending) const {
    if (!names_folder(out) && !io::ending_of(out).empty()) {
      if (io::ending_of(out) != ending)
        throw UsageError(fmt::format("{}: this must be a {} file or a folder", out, ending));
      if (inputs_.size() == 1 && run.range().end - run.range().begin != 2)
        throw UsageError(out +
                         ": one file holds one pair; name a folder, or choose two frames as in --frames 0:2");
    }
    return {run, out, ending, names_folder(out)};
  }

  std::vector<std::string> inputs_;
  std::vector<std::string> outs_;
  std::string mask_;
  FlowFormat format_ = FlowFormat::automatic;
  bool checks_ = false;
  float full_px_ = 0;
  FlowOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_flow_job() { return std::make_unique<FlowJob>(); }

}  // namespace marey
