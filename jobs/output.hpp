// An output of a job, as the sinks see it. jobs/types/ has a function for each type of result that makes one.
#pragma once

#include <opencv2/core/mat.hpp>

#include "io/frame_feed.hpp"
#include "jobs/layers.hpp"
#include "jobs/tensors.hpp"

namespace marey::jobs {

class Definition;

/// All that the frames before one have left to it. Each driver has its own kind.
struct SavedState {
  virtual ~SavedState() = default;
  std::int64_t frame = 0;
  std::size_t bytes = 0;
};

/// A finished frame.
struct Frame {
  io::Frames images;
  std::optional<Pending> result{};                   ///< None if no graph ran on it.
  std::shared_ptr<const SavedState> state_before{};  ///< Where it was wanted and can be had.
  bool is_left_out = false;                          ///< Of the files.

  template <class Kind>
  [[nodiscard]] typename Kind::ConstView get(const Value<Kind>& value) const {
    return result->get(value);
  }

  /// What the job has attached to the images.
  template <class T>
  [[nodiscard]] const T& attached() const {
    return std::any_cast<const T&>(images.attachment);
  }

  /// Keeps the results' memory alive.
  [[nodiscard]] std::shared_ptr<const void> owner() const { return std::make_shared<Pending>(*result); }
};

/// One picture of the video of `--overlay`, for the jobs whose results come about on the host.
struct Canvas {
  struct View {
    cv::Mat image;
    float scale;  ///< Its pixels for each of its camera's.
  };
  std::vector<View> views;
  const Room* room = nullptr;  ///< With a camera for each view, for a job on several.
  std::string caption{};       ///< Is written only over several cameras' views.
};

using FrameWriter = std::function<void(const Frame&)>;

/// What becomes of one type of result in each sink. A sink passes over a type that has nothing for it.
struct OutputType {
  std::vector<ValueId> needs{};  ///< Of the job's graph.
  bool needs_colour = false;     ///< Its files take the input's colours.
  bool files_want_values =
      false;  ///< They take no `needs`, and `open_file` calls `Definition::want` instead.

  /// Opens one file or folder before the first frame. `name` is the output's. The writer may be empty.
  std::function<FrameWriter(Definition& job, const std::string& name, const std::string& path)> open_file{};

  /// A tensor with an empty name gets the output's.
  std::function<NamedTensors(const Frame&)> tensors{};

  /// For the overlay: adds the tasks that draw on this picture, and returns the last one's.
  std::function<Value<YuvImage>(Definition& job, const Value<YuvImage>& picture)> add_drawing{};
  /// In place of that, for a result that is no value of the graph.
  std::function<void(const Frame&, Canvas&)> draw{};

  /// `earlier` is what this gave in the frame before, for a layer that `accumulates`; or null.
  std::function<std::optional<Content>(const Frame&, const Content* earlier)> layer{};
  bool accumulates = false;

  std::vector<CurveInfo> curves{};
  std::function<std::vector<float>(const Frame&)> readings{};  ///< One for each curve, person by person.
  std::function<FactTable(const Frame&)> table{};
};

struct Output {
  std::string name;
  OutputType type;
  OutputOptions options;
  bool is_wanted = false;  ///< By some sink. It is known once the driver starts.

  [[nodiscard]] const std::string& layer_name() const { return options.label.empty() ? name : options.label; }
};

/// For a value on the way to a result, which only the viewer offers.
inline OutputOptions inner_layer(std::string help) {
  return {.help = std::move(help), .layer = OutputOptions::Layer::hidden, .in_memory = false};
}

/// For a layer that is shown from the start, and has no form in memory.
inline OutputOptions shown_layer(std::string help) { return {.help = std::move(help), .in_memory = false}; }

}  // namespace marey::jobs
