#include "viewer/playback/reference.hpp"

#include <fmt/format.h>

namespace marey::viewer {

Reference::Reference(JobRequest request, const LayerChoices& layers, const PlayerStatus& kept, Curves curves,
                     std::function<void()> on_change)
    : request_(std::move(request)),
      kept_{kept.result, kept.is_exact},
      shown_(kept_),
      curves_(std::move(curves)),
      followed_frame_(kept.result->frame) {
  if (!kept.info->can_seek) return;
  player_.emplace([this, on_change = std::move(on_change)] {
    on_change();
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  });
  player_->ask({.open = request_, .layers = layers, .seek = followed_frame_});
}

ShownFrame Reference::follow(std::int64_t frame, const std::function<bool()>& gives_up) {
  if (!player_ || std::exchange(followed_frame_, frame) == frame) return {};
  const std::int64_t count = player_->ask({.seek = frame});
  std::unique_lock lock(mutex_);
  for (; !gives_up(); changed_.wait_for(lock, std::chrono::milliseconds(20))) {
    if (const PlayerStatus a = player_->status(); a.answered >= count) return {a.result, a.is_exact};
  }
  return {};
}

void Reference::show_layers(const LayerChoices& layers) {
  if (!player_) return;
  player_->ask({.layers = layers});
  kept_.is_exact = false;  // It has other layers, so any result of A's own is better.
}

void Reference::update(const PlayerStatus& b) {
  const PlayerStatus a = player_ ? player_->status() : PlayerStatus();
  is_idle_ = a.is_idle;
  Curves news;
  if (player_) player_->update(news);
  for (auto& [frame, readings] : news) curves_[frame] = std::move(readings);

  // The first of these that has the frame, or a later one that has it exactly.
  const ShownFrame before = std::exchange(shown_, {});
  for (const ShownFrame& one : {ShownFrame{a.result, a.is_exact}, kept_, b.beside}) {
    const bool has_frame = one.result && b.result && one.result->frame == b.result->frame;
    if (has_frame && (!shown_.result || (one.is_exact && !shown_.is_exact))) shown_ = one;
  }
  if (!shown_.result && before.result && b.result && before.result->frame == b.result->frame) shown_ = before;
  why_none_ = shown_.result || !b.result ? ""
              : !player_
                  ? fmt::format("A pipe is read only once, so A has only frame {}.", kept_.result->frame)
              : !a.error.empty() ? a.error
              : is_idle_         ? fmt::format("A has no frame {}.", b.result->frame)
                                 : fmt::format("A is on its way to frame {}.", b.result->frame);
}

}  // namespace marey::viewer
