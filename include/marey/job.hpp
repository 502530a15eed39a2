// Defining a job: its parameters, its inputs, and a graph with named, typed outputs. The built-in jobs are
// defined in the same way, and a user's job gets all that they have. examples/stabilise.cpp is one.
#pragma once

#include <memory>

#include "marey/background.hpp"
#include "marey/features.hpp"
#include "marey/flow.hpp"
#include "marey/graph.hpp"
#include "marey/motion.hpp"
#include "marey/parameter.hpp"

namespace marey {

/// What an image's pixels mean, which decides how it is shown and written.
enum class ImageKind {
  grey,
  colour,
  mask,       ///< Bytes: how surely a pixel belongs to something.
  validity,   ///< Bytes: 0 where a result is not to be trusted.
  heat,       ///< Bytes that measure something.
  response,   ///< Floats that span orders of magnitude.
  depth,      ///< Floats; unknown unless above 0.
  disparity,  ///< Floats that grow with nearness.
  flow,       ///< Two floats.
};

/// Where an output goes. It is computed only if something takes it.
struct OutputOptions {
  enum class Layer {
    shown,   ///< In the viewer from the start, and on the video of `--overlay`.
    hidden,  ///< The user can switch it on in the viewer.
    none,
  };

  std::vector<std::string>
      files{};  ///< Empty names are skipped, so an option that was not given can stand here.
  std::string help{};
  Layer layer = Layer::shown;
  bool in_memory = true;            ///< Whether `JobStream`, `JobProcessor` and Python get it.
  std::string label{};              ///< The layer's name, if it is not the output's.
  std::optional<ImageKind> kind{};  ///< Of an image of bytes or floats; by default grey, and response.
};

/// The graph that a job builds, with the frames that go in and the results that come out.
class JobGraph : public Graph {
 public:
  /// Opens the clips that are read in step. Call it once, and first. One clip may be a pipe or a camera.
  void open(const std::vector<std::string>& inputs);

  [[nodiscard]] double frame_rate() const;
  [[nodiscard]] std::uint32_t seed() const;  ///< That of `--seed`.

  /// Each frame of one of the clips. Only what is asked for is decoded.
  Value<GreyImage> grey(int input = 0);
  Value<ColourImage> colour(int input = 0);

  /// The value's type decides what it becomes in files, in memory and in the viewer; docs/cpp.md has a table.
  void output(const std::string& name, const Value<GreyImage>& image, const OutputOptions& options = {});
  void output(const std::string& name, const Value<ColourImage>& image, const OutputOptions& options = {});
  void output(const std::string& name, const Value<Image<float>>& image, const OutputOptions& options = {});
  void output(const std::string& name, const Value<FlowImage>& flow, const OutputOptions& options = {});
  void output(const std::string& name, const Value<Corners>& corners, const OutputOptions& options = {});
  void output(const std::string& name, const Value<Tracks>& tracks, const OutputOptions& options = {});
  void output(const std::string& name, const Value<Keypoints>& keypoints, const OutputOptions& options = {});
  void output(const std::string& name, const Value<MovingObjects>& objects,
              const OutputOptions& options = {});
  void output(const std::string& name, const Value<Record<CameraMotion>>& camera,
              const OutputOptions& options = {});
  void output(const std::string& name, const Value<Array<float>>& numbers, const OutputOptions& options = {});

  JobGraph(const JobGraph&) = delete;
  JobGraph& operator=(const JobGraph&) = delete;

 protected:
  JobGraph() = default;
};

/// One task for users, from their files to their results.
class Job {
 public:
  struct About {
    std::string name;
    std::string summary{};
    std::string example{};        ///< A whole command.
    std::string usual_out{};      ///< What the viewer offers for `--out`.
    std::string batch_example{};  ///< The items and options of a batch, if `clips/*.mp4` would not do.
    /// How many images a caller may hand over as one frame; none if the job must read its inputs itself.
    Range handed_images{1, 2};
    bool has_overlay = true;
    bool can_batch = true;
    bool can_profile = true;
  };

  virtual ~Job() = default;

  [[nodiscard]] virtual About about() const = 0;

  /// The parameters are bound to this object.
  virtual Parameters parameters() = 0;

  /// Opens the inputs, builds the graph and names its outputs, under the parameters' present values. The
  /// viewer calls it again after each change.
  virtual void define(JobGraph& job) = 0;
};

using MakeJob = std::function<std::unique_ptr<Job>()>;

/// Makes a job known by its name to `run_job`, `JobStream` and `JobProcessor`, in place of any that had it.
void add_job(const MakeJob& make);

/// All of a program around one job: `NAME INPUT --out F`, and the same after `NAME view`, `NAME profile` and
/// `NAME batch`. Returns the exit status. Unlike the rest of the library, it prints and catches signals.
int job_main(int argc, const char* const* argv, const MakeJob& make);

template <class OwnJob>
int job_main(int argc, const char* const* argv) {
  return job_main(argc, argv, [] { return std::make_unique<OwnJob>(); });
}

}  // namespace marey
