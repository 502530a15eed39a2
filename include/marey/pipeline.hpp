// A graph that has been placed, given memory and bound to kernels, ready to take frames.
#pragma once

#include <functional>
#include <future>
#include <map>

#include "marey/graph.hpp"
#include "marey/report.hpp"

namespace marey {

namespace detail {
class Supervisor;
struct Recording;
using Results = std::vector<std::pair<int, Block>>;

struct StateBytes {
  Block block;
  std::size_t size;
};
using States = std::map<int, StateBytes>;
}  // namespace detail

/// A graph's state between two frames. It fits any pipeline compiled from that graph with the same outputs,
/// on any device.
class Snapshot {
 public:
  /// The host memory that it takes.
  [[nodiscard]] std::size_t bytes() const;

 private:
  friend class Pipeline;
  detail::States states_;
};

/// A frame in flight. It keeps its results alive for as long as it is held, and delays nothing.
class Pending {
 public:
  /// Waits for the frame, and rethrows what a task threw.
  template <class Kind>
  [[nodiscard]] typename Kind::ConstView get(const Value<Kind>& output) const& {
    return Kind::view(memory_of(output), output.shape);
  }
  template <class Kind>
  void get(const Value<Kind>& output) const&& = delete;  // The view would outlive its memory.

  void wait() const { results_.get(); }
  [[nodiscard]] bool ready() const;

 private:
  friend class Pipeline;
  friend struct detail::Recording;
  explicit Pending(std::shared_future<detail::Results> results) : results_(std::move(results)) {}
  [[nodiscard]] std::byte* memory_of(ValueId output) const;

  std::shared_future<detail::Results> results_;
};

/// One thread at a time may call a pipeline. Different pipelines are independent.
class Pipeline {
 public:
  Pipeline(Pipeline&& other) noexcept;
  Pipeline& operator=(Pipeline&& other) noexcept;
  ~Pipeline();  ///< Finishes the frames in flight.

  /// Starts a frame, waiting only while `depth()` frames are in flight. An `ImageView` is copied. A
  /// `Buffer` is used where it lies, and must not be written to again. Throws unless each has the type and
  /// the shape of its input.
  template <class... Inputs>
  Pending submit(const Inputs&... inputs) {
    std::vector<Block> blocks;
    (blocks.push_back(stage(blocks.size(), inputs)), ...);
    return submit_blocks(std::move(blocks));
  }

  /// One input of any type, as `submit` takes it.
  class Input {
   public:
    template <class Given>
    explicit Input(Given given)
        : stage_([given](Pipeline& pipeline, std::size_t input) { return pipeline.stage(input, given); }) {}

   private:
    friend class Pipeline;
    std::function<Block(Pipeline&, std::size_t)> stage_;
  };

  /// `submit` for a caller that learns the number of inputs only at run time.
  Pending submit_list(const std::vector<Input>& inputs) {
    std::vector<Block> blocks;
    for (const Input& input : inputs) blocks.push_back(input.stage_(*this, blocks.size()));
    return submit_blocks(std::move(blocks));
  }

  /// How many frames can be in flight. It does not change.
  [[nodiscard]] int depth() const;

  /// These first finish the frames in flight. Once a task has failed, frames that depend on its
  /// state fail too, until `restore`.
  [[nodiscard]] Snapshot save();
  void restore(const Snapshot& snapshot);
  template <class Kind, class Contents>
  void set(const Value<Kind>& state, const Contents& contents) {
    std::vector<std::byte> bytes(Kind::bytes(state.shape));
    Kind::copy(contents, Kind::view(bytes.data(), state.shape));
    set_bytes(state, bytes);
  }
  /// Back to all zero bytes.
  template <class Kind>
  void clear(const Value<Kind>& state) {
    set_bytes(state, std::vector<std::byte>(Kind::bytes(state.shape)));
  }

  /// All state, as `restore` would from before the first frame.
  void clear();

  /// Any thread may ask, at any time.
  [[nodiscard]] PipelineReport report() const;

 private:
  friend class Engine;
  friend struct detail::Recording;
  explicit Pipeline(std::unique_ptr<detail::Supervisor> supervisor);

  template <class Kind>
  Block stage(std::size_t input, const Buffer<Kind>& buffer) {
    check_input(input, detail::InputType::of<Kind>(buffer.shape), Kind::bytes(buffer.shape));
    return buffer.block;
  }
  template <class T>
  Block stage(std::size_t input, ImageView<T> image) {
    using Kind = Image<std::remove_const_t<T>>;
    check_input(input, detail::InputType::of<Kind>(image.size), Kind::bytes(image.size));
    constexpr int bytes = sizeof(T);
    return stage_rows({reinterpret_cast<const std::byte*>(image.data),
                       {image.size.width * bytes, image.size.height},
                       image.stride * bytes});
  }

  void check_input(std::size_t input, const detail::InputType& given, std::size_t bytes) const;
  Block stage_rows(ImageView<const std::byte> rows);
  Pending submit_blocks(std::vector<Block> blocks);
  void set_bytes(ValueId state, std::span<const std::byte> bytes);

  std::unique_ptr<detail::Supervisor> supervisor_;
};

}  // namespace marey
