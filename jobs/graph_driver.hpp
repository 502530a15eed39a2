#pragma once

#include "io/frame_stream.hpp"
#include "jobs/definition.hpp"

namespace marey::jobs {

/// Sends a job's frames through its one graph, with several in flight.
class GraphDriver final : public Driver {
 public:
  explicit GraphDriver(Definition& job) : job_(job) {}

  FrameInfo start() override;
  bool seek(const SeekPosition& position) override;
  std::optional<Frame> next(bool runs_ahead) override;
  [[nodiscard]] const io::FrameSource* ended_early() const override { return reader_->ended_early(); }
  [[nodiscard]] bool is_busy() const override { return has_state_ && stream_ && !stream_->empty(); }
  std::shared_ptr<const SavedState> save() override;

  /// In place of `next`, for frames that the caller hands over.
  void push(io::Frames frames);
  [[nodiscard]] bool is_due() const { return stream_ && stream_->is_due(); }
  std::optional<Frame> pop();

 private:
  [[nodiscard]] std::vector<int> structure() const;
  bool restore(const SavedState* state);
  [[nodiscard]] std::unique_ptr<io::FrameReader> open_reader(io::FrameRange range);
  void begin_pairs(io::Frames first);
  Pending submit(io::Frames& frames);
  std::optional<Frame> finish(io::FrameStream::Finished finished);

  Definition& job_;
  std::vector<ValueId> wanted_;
  std::optional<Engine> engine_;  ///< For the reader, since the viewer may give the run another.
  Pipeline* pipeline_ = nullptr;  ///< Null if nothing is wanted of the graph.
  bool has_state_ = false;
  bool is_state_blank_ = true;
  std::function<bool(std::int64_t)> wants_state_;
  std::map<std::int64_t, std::shared_ptr<const SavedState>> saved_;  ///< Of the frames in flight.
  std::int64_t next_result_ = 0;  ///< The frame whose result the next submission gives.
  std::unique_ptr<io::FrameReader> reader_;
  std::optional<io::FrameStream> stream_;
  std::optional<io::Frames>
      earlier_;  ///< Of a job that pairs frames: the one that the next result belongs to.
};

/// Reads these frames, which are in memory already.
std::unique_ptr<io::FrameReader> read_once(io::Frames frames);

}  // namespace marey::jobs
