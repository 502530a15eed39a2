#include <fmt/format.h>

#include "engine/motion/drawing.hpp"
#include "jobs/calls/routine.hpp"
#include "jobs/layers.hpp"
#include "jobs/motion_parameters.hpp"

namespace marey {
namespace {

class CornersJob final : public RoutineJob {
 public:
  [[nodiscard]] About about() const override {
    return {"corners", "Find the corners of an image",
            "marey corners photo.jpg --max-corners 500 --out corners.csv"};
  }

  Parameters parameters() override {
    Parameters table{
        file("image", input_, Parameter::Role::operand, "IMAGE",
             "an image, or a video for one of its frames"),
        output("out", out_, Parameter::Role::required_file, "F.csv", "x,y,score, strongest first"),
        mask_option(mask_)};
    append(table, detector_);
    return table;
  }

  void run(JobRun& run) override {
    const io::Sources sources = run.open_stream(input_);
    const Size size = sources[0]->size();
    Graph graph;
    const auto frame = graph.input<GreyImage>("frame", size);
    const auto corners = add_corners(graph, frame, detector_, add_mask(run, graph, mask_, size));

    auto& csv = run.create<io::TextOutput>(file_or_within(out_, "corners.csv"), "x,y,score\n");
    io::VideoOutput* overlay = run.create_overlay(*sources[0]);
    Pipeline& pipeline = run.compile(graph, {corners});
    run.limit_to_one_frame();
    run.stream(
        sources, overlay != nullptr ? Reading::both : Reading::grey,
        [&](const io::Frames& frames) { return pipeline.submit(frames.first()); },
        [&](const io::Frames& frames, const Pending& result) {
          for (const Corner& corner : result.get(corners))
            csv.write(fmt::format("{},{},{}\n", corner.x, corner.y, corner.score));
          if (overlay == nullptr) return;
          motion::draw_corners(frames.colour.view()[0], result.get(corners));
          overlay->write(frames.colour.view()[0], frames.time_s);
        });
  }

  [[nodiscard]] Range image_counts() const override { return {1, 3}; }
  io::Sources open_for_routine(JobRun& run) override { return run.open_stream(input_); }

  /// A second image is the mask.
  Routine routine(JobRun& run, const io::Sources& sources) override {
    require_one_size(sources);
    Routine routine{.has_one_frame = true};
    Graph& graph = routine.graph;
    const auto frame = graph.input<GreyImage>("frame", sources[0]->size());
    const auto mask = sources.size() == 2 ? graph.input<GreyImage>("mask", frame.shape)
                                          : add_mask(run, graph, mask_, frame.shape);
    const auto corners = add_corners(graph, frame, detector_, mask);
    routine.outputs = {corners};
    routine.read = [=](const io::Frames& /*frames*/, const Pending& result) {
      return NamedTensors{{"points", points_tensor(result.get(corners))},
                          {"scores", rows_tensor(result.get(corners), &Corner::score)}};
    };
    return routine;
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    return make_graph_take(run, run.open_stream(input_), [this, &run](const io::Sources& sources) {
      Recipe recipe{.usual_out = "corners.csv"};
      Graph& graph = recipe.graph;
      const auto frame = graph.input<GreyImage>("frame", sources[0]->size());
      const auto corners = add_corners(graph, frame, detector_, add_mask(run, graph, mask_, frame.shape));
      recipe.layers = {response_layer(graph, frame, detector_), corners_layer(corners, true)};
      recipe.has_one_frame = true;
      return recipe;
    });
  }

 private:
  std::string input_;
  std::string out_;
  std::string mask_;
  DetectorOptions detector_;
};

}  // namespace

std::unique_ptr<Job> make_corners_job() { return std::make_unique<CornersJob>(); }

}  // namespace marey
