#include "jobs/calls/routine.hpp"
#include "jobs/layers.hpp"
#include "jobs/motion_parameters.hpp"
#include "jobs/object_files.hpp"
#include "marey/background.hpp"

namespace marey {
namespace {

class BackgroundJob final : public RoutineJob {
 public:
  [[nodiscard]] About about() const override {
    return {"background", "Find and follow what does not belong to a fixed camera's scene",
            "marey background road.mp4 --out road --save-masks --overlay road/overlay.mp4"};
  }

  Parameters parameters() override {
    Parameters table{
        input_operand(input_),
        output("out", out_, Parameter::Role::required_file, "DIR", "for objects.csv and masks/"),
        for_output(bound("save-masks", save_masks_, "write each frame's mask as a PNG file")),
        number("history", options_.history_frames, 2, BackgroundOptions::max_history, "frames",
               "what stays put becomes background after a fifth of this"),
        choice("shadows", options_.shadows, {"ignore", "keep"}, "what is only darker than the background")};
    std::ranges::move(clean_up_parameters(options_.clean_up), std::back_inserter(table));
    return table;
  }

  void run(JobRun& run) override {
    const io::Sources sources = run.open_stream(input_);
    Graph graph;
    const BackgroundValues values =
        add_background(graph, graph.input<ColourImage>("frame", sources[0]->size()), options_);
    ObjectFiles files(run, out_, save_masks_, *sources[0], values);
    run.clear_table(Path(out_) / "camera.csv", camera_header);
    Pipeline& pipeline = run.compile(graph, files.wanted());
    run.stream(
        sources, Reading::colour,
        [&](const io::Frames& frames) { return pipeline.submit(frames.first_in_colour()); },
        [&](const io::Frames& frames, const Pending& result) { files.write(frames, result); });
  }

  io::Sources open_for_routine(JobRun& run) override { return run.open_stream(input_); }

  Routine routine(JobRun& /*run*/, const io::Sources& sources) override {
    Routine routine{.reading = Reading::colour};
    const ObjectValues values = add_background(
        routine.graph, routine.graph.input<ColourImage>("frame", sources[0]->size()), options_);
    routine.outputs = {values.objects, values.mask};
    routine.read = [=](const io::Frames& /*frames*/, const Pending& result) {
      return object_tensors(result, values);
    };
    return routine;
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    return make_graph_take(run, run.open_stream(input_), [this](const io::Sources& sources) {
      Recipe recipe{.usual_out = "background"};
      const auto frame = recipe.graph.input<ColourImage>("frame", sources[0]->size());
      add_object_layers(recipe, add_background(recipe.graph, frame, options_));
      recipe.submit = [](Pipeline& pipeline, const io::Frames& frames) {
        return pipeline.submit(frames.first_in_colour());
      };
      return recipe;
    });
  }

 private:
  std::string input_;
  std::string out_;
  bool save_masks_ = false;
  BackgroundOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_background_job() { return std::make_unique<BackgroundJob>(); }

}  // namespace marey
