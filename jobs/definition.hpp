#pragma once

#include <deque>

#include "io/multiview/footage.hpp"
#include "jobs/driver.hpp"
#include "jobs/run.hpp"
#include "jobs/writer.hpp"

namespace marey::jobs {

/// What a job has opened or worked out, and need not again when the viewer defines it anew.
class DefinitionCache {
 public:
  ~DefinitionCache() { drop_from(0); }

  /// Objects go by the order in which a definition asks for them. One is made anew if its `key` has changed,
  /// and so are all that follow it.
  template <class Make>
  auto& keep(const std::string& key, const Make& make) {
    using T = decltype(make());
    if (next_ < entries_.size() && entries_[next_].first != key) {
      drop_from(next_);
      has_dropped = true;
    }
    if (next_ == entries_.size()) entries_.emplace_back(key, std::shared_ptr<T>(new T(make())));
    return *static_cast<T*>(entries_[next_++].second.get());
  }

  void rewind() { next_ = 0; }

  bool has_dropped = false;  ///< Saved states belong to what was dropped, and are of no more use.

 private:
  void drop_from(std::size_t index) {
    while (entries_.size() > index) entries_.pop_back();
  }

  std::vector<std::pair<std::string, std::shared_ptr<void>>> entries_;
  std::size_t next_ = 0;
};

/// Where a job steps in between its frames. All may be empty.
struct Hooks {
  /// Slow work, which waits until the files are known to be free.
  std::function<void()> before_frames;
  /// In place of reading the sources in step.
  std::function<std::unique_ptr<io::FrameReader>(io::FrameRange)> open_reader;
  std::function<void()> after_seek;
  /// These set state: before the very first frame, and after it for a job that `pairs_frames`.
  std::function<void(Pipeline&)> before_first, after_first;
  /// Sees each frame before it is submitted. It may attach something, and give a graph to use from then on,
  /// which has the same values and no state.
  std::function<std::optional<Graph>(io::Frames&)> prepare;
  /// For a graph whose inputs the job has added itself.
  std::function<Pending(Pipeline&, const io::Frames&)> submit;
  /// Sees each finished frame before the sinks do. False has it done again, with all later ones in flight.
  std::function<bool(Frame&)> check;
  std::vector<ValueId> check_needs;
  /// After the last frame of a run that has not failed. The viewer has no such end.
  std::function<void()> after_last;
};

/// A job under its present settings: a `JobGraph`, with what only the built-in jobs and the runner use.
class Definition : public JobGraph {
 public:
  /// With `handed`, the caller hands over the frames, and those sources stand for the job's inputs.
  Definition(Job& job, Run& run, DefinitionCache& cache, const io::Sources* handed = nullptr);

  Run& run;
  DefinitionCache& cache;
  const Job::About about;
  const io::Sources* const handed;

  // Inputs.

  /// For a built-in job: `open`, which also tells the run how much work to expect.
  const io::Sources& open_inputs(const std::vector<std::string>& inputs);

  /// Takes its frames from sources that the job has opened and keeps.
  const io::Sources& read(const io::Sources& opened);

  /// Adds an input of the graph, and says where in a frame it lies.
  template <class Kind, class Pick>
  Value<Kind> bind_input(std::string name, typename Kind::Shape shape, Pick pick) {
    bindings.emplace_back([pick](const io::Frames& frames) { return Pipeline::Input(pick(frames)); });
    return input<Kind>(std::move(name), shape);
  }

  /// The first input's frame: as it was decoded if it can be had so, and else converted.
  Value<YuvImage> yuv();

  const io::Sources* sources = nullptr;
  const io::FrameSource* lead = nullptr;  ///< Gives the frames their number and their rate.
  double rate = 25;                       ///< Frames a second.
  io::FrameRange range;
  bool pairs_frames = false;  ///< A frame's result comes with the frame after it.
  bool reads_grey = false, reads_colour = false,
       reads_yuv = false;  ///< With none, a deep source is read as floats.
  std::vector<std::function<Pipeline::Input(const io::Frames&)>> bindings;

  /// The frames that have a result, as far as the files tell.
  [[nodiscard]] io::FrameRange result_frames() const;
  void limit_to_one_result() { range.end = std::min(range.end, range.begin + (pairs_frames ? 2 : 1)); }
  /// Opens inputs of which the job takes one frame.
  const io::Sources& open_stills(const std::vector<std::string>& inputs);

  // Outputs.

  /// The viewer and the overlay draw them in this order.
  const Output& add_output(std::string name, OutputType type, OutputOptions options = {});

  /// A folder of numbered files for this run. `kind` names results that several jobs give alike.
  [[nodiscard]] io::FrameFolderPlan folder_plan(std::vector<std::string> endings,
                                                const std::string& kind = "") const;

  /// For a sink: has a value of the graph computed and read back.
  void want(ValueId value) { wanted_values.push_back(value); }

  /// With no `threads`, it takes as many as suit the cores and the frames' size.
  Writer& add_writer(const Path& path, int threads = 0);

  std::vector<ValueId> wanted_values;
  std::deque<Output> outputs;
  std::string usual_out;
  std::shared_ptr<const Room> room;  ///< For the 3D view.

  /// For a job on several cameras: the overlay and the viewer show these recordings, in step with the
  /// footage.
  const io::Footage* footage = nullptr;
  std::function<io::Sources()> open_pictures;

  // Running.

  [[nodiscard]] bool is_viewed() const { return run.options.destination == Destination::viewer; }

  /// Ends the run with this error. The viewer only notes it, so that the user can see why and tune.
  void reject(const Error& error) const;

  bool is_builtin = false;  ///< Then it may get its frames in other ways, or need none.
  Hooks hooks;
  Driver* driver = nullptr;  ///< The job's own, if it has one.

  /// For a driver that lasts as long as this definition.
  void own_driver(std::shared_ptr<Driver> own) { driver = (own_driver_ = std::move(own)).get(); }

  std::deque<Writer> writers;

 private:
  friend class marey::JobGraph;

  /// Only the viewer needs the colours on the host.
  [[nodiscard]] bool takes_yuv() const { return !is_viewed() && lead->yuv_coding().has_value(); }

  int writer_threads_ = 0;
  std::optional<Value<YuvImage>> yuv_;
  std::shared_ptr<Driver> own_driver_;
  std::map<int, Value<GreyImage>> greys_;
  std::map<int, Value<ColourImage>> colours_;
};

/// The error of a source that has no frame in the range.
Error ends_before(const io::FrameSource& source, std::int64_t frame);

}  // namespace marey::jobs
