// The take of any job that sends its frames through one graph.
#pragma once

#include "io/frame_stream.hpp"
#include "jobs/job_session.hpp"

namespace marey {

class JobRun;

struct LayerRecipe {
  LayerInfo info;
  std::vector<ValueId> needs;  ///< Computed and read back only while it is shown.
  /// `earlier` is what this gave in the frame before, for a layer that `accumulates`; or null.
  std::function<Content(const Pending& result, const Content* earlier)> read;
  bool accumulates = false;
  std::function<void(Pipeline&)> after_first{};  ///< For a recipe that `pairs_frames`.
};

struct CurveRecipe {
  CurveInfo info;
  ValueId needs;
  std::function<float(const Pending& result)> read;
};

/// A job's graph under its present settings, and what there is to see of it.
struct Recipe {
  Graph graph;
  std::vector<LayerRecipe> layers;
  std::vector<CurveRecipe> curves;
  std::string usual_out;
  std::shared_ptr<const Room> room;
  std::function<Pending(Pipeline&, const io::Frames&)> submit =
      [](Pipeline& pipeline, const io::Frames& frames) { return pipeline.submit(frames.first()); };
  std::function<void(Pipeline&)> before_first;  ///< Sets state that belongs to the very first frame.
  bool pairs_frames = false;                    ///< A frame's result comes with the frame after it.
  bool has_one_frame = false;

  /// Sees each frame before it is submitted, and may give a graph with the same values to use from then on.
  /// The graph must have no state.
  std::function<std::optional<Graph>(const io::Frames&)> refit{};
  std::function<void()> after_seek{};

  /// Sees each frame's result, which then holds `check_needs` whatever is shown.
  std::function<void(const io::Frames&, const Pending&)> check{};
  std::vector<ValueId> check_needs{};
};

std::unique_ptr<JobSession> make_graph_take(JobRun& run, io::Sources sources,
                                            std::function<Recipe(const io::Sources&)> write_recipe);

}  // namespace marey
