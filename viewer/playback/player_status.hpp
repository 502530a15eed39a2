// What a user asks of a job that is being played, and its status.
#pragma once

#include "viewer/playback/job_session.hpp"

namespace marey::viewer {

using Words = std::vector<std::string>;

inline bool can_be_drawn(const Parameter& row) {
  return row.has(Parameter::region_mask) || row.has(Parameter::points) || row.has(Parameter::box) ||
         row.has(Parameter::scribbles);
}

/// A frame's result, and whether it is what a run from the first frame gives.
struct ShownFrame {
  std::shared_ptr<const FrameResult> result{};
  bool is_exact = false;
};

/// Gives a frame under other settings. It may take its time, unless it is told to give up.
using FrameSupplier = std::function<ShownFrame(std::int64_t frame, const std::function<bool()>& gives_up)>;

/// What has been asked for and not yet begun. A later request replaces an earlier one of its kind.
struct PlayerRequest {
  std::optional<JobRequest> open{};
  std::optional<JobRequest> change{};  ///< Of the job that is open.
  std::optional<LayerChoices> layers{};
  std::optional<std::int64_t> seek{};
  std::optional<bool> play{};
  std::optional<std::optional<io::FrameRange>> loop{};
  std::optional<double> speed{};  ///< Over the clip's own; 0 is as fast as it goes.
  std::optional<FrameSupplier>
      beside{};  ///< Each frame waits for its counterpart from there; empty ends that.
};

struct PlayerStatus {
  struct Note {
    std::string text;
    bool is_warning;
  };

  std::int64_t received = 0;  ///< How many requests the playback has begun on.
  std::int64_t answered = 0;  ///< How many of them the result, or the error, takes account of.
  std::string error;          ///< Why the last of them failed.
  std::vector<Note> notes;

  std::shared_ptr<const SessionInfo> info;                     ///< Null until a job has opened.
  std::shared_ptr<const std::map<std::string, Words>> chosen;  ///< All settings, with those that said "auto".
  std::shared_ptr<const PipelineReport> report;
  std::shared_ptr<const std::vector<DeviceInfo>> devices;  ///< All of this machine's.
  std::string runs_on;

  std::shared_ptr<const FrameResult> result;
  bool is_exact = false;  ///< It is what a run from the first frame gives under the present settings.
  ShownFrame beside;      ///< The same frame from `PlayerRequest::beside`, if it came in time.
  bool is_playing = false;
  bool is_idle = true;
  std::optional<std::int64_t> passing_frame;  ///< The frame that has been reached on the way to another.

  double frame_ms = 0;  ///< The recent time with work under way, for each frame.
  double frames_per_s = 0;
};

/// Readings by frame, one for each of the job's curves; if it follows several people, person by person.
using Curves = std::map<std::int64_t, std::vector<float>>;

}  // namespace marey::viewer
