#include "viewer/playback/player.hpp"

#include "io/text.hpp"

namespace marey {

Player::Player(std::function<void()> on_news)
    : on_news_(std::move(on_news)), thread_([this](const std::stop_token& stop) { serve(stop); }) {}

std::int64_t Player::ask(const PlayerRequest& wishes) {
  const std::lock_guard lock(mutex_);
  if (!wishes_ || wishes.open) wishes_ = PlayerRequest{.speed = wishes_ ? wishes_->speed : std::nullopt};
  const auto merge = [&](auto member) {
    if (wishes.*member) *wishes_.*member = wishes.*member;
  };
  merge(&PlayerRequest::open), merge(&PlayerRequest::change), merge(&PlayerRequest::layers),
      merge(&PlayerRequest::seek);
  merge(&PlayerRequest::play), merge(&PlayerRequest::loop), merge(&PlayerRequest::speed);
  asked_.notify_one();
  return ++wish_count_;
}

PlayerStatus Player::standing() const {
  const std::lock_guard lock(mutex_);
  PlayerStatus standing = standing_;
  standing.notes = notes_;
  if (wishes_) {
    standing.is_idle = false;
    standing.is_playing = wishes_->play.value_or(standing.is_playing);
  }
  return standing;
}

bool Player::update(Curves& curves) {
  std::unique_lock lock(mutex_);
  const auto forgotten_from = std::exchange(forgotten_from_, std::nullopt);
  Curves readings = std::exchange(new_readings_, {});
  lock.unlock();
  if (forgotten_from) curves.erase(curves.lower_bound(*forgotten_from), curves.end());
  for (auto& [frame, values] : readings) curves[frame] = std::move(values);
  return forgotten_from || !readings.empty();
}

void Player::serve(const std::stop_token& stop) {
  Playback playback(*this, log_);
  std::unique_lock lock(mutex_);
  stop_ = stop;
  while (!stop.stop_requested()) {
    const auto is_asked = [&] { return wishes_.has_value(); };
    if (const auto due_us = playback.due_us()) {
      asked_.wait_for(lock, stop, std::chrono::duration<double, std::micro>(*due_us - trace_clock_us()),
                      is_asked);
    } else {
      asked_.wait(lock, stop, is_asked);
    }
    if (stop.stop_requested()) break;
    const auto wishes = std::exchange(wishes_, std::nullopt);
    const std::int64_t count = wish_count_;
    if (wishes) {
      standing_.is_idle = false;
      standing_.is_playing = wishes->play.value_or(standing_.is_playing);
      if (wishes->open) notes_.clear();
    }
    lock.unlock();
    if (wishes) playback.hear(*wishes, count);
    // A frame follows each wish, so that a slider that keeps moving does not keep all frames off.
    if (const auto due_us = playback.due_us(); due_us && *due_us <= trace_clock_us()) playback.work();
    lock.lock();
  }
  lock.unlock();  // The playback's end may still ask whether to stop.
}

void Player::add_note(const std::string& text, bool is_warning) {
  constexpr std::size_t max_notes = 50;
  if (text.starts_with("running on")) return;  // The standing says so, and stays true.
  std::unique_lock lock(mutex_);
  const std::string line(io::trimmed(text));
  std::erase_if(notes_, [&](const PlayerStatus::Note& note) { return note.text == line; });
  if (notes_.size() == max_notes) notes_.erase(notes_.begin());
  notes_.push_back({line, is_warning});
  lock.unlock();
  on_news_();
}

bool Player::wants_stop() const {
  const std::lock_guard lock(mutex_);
  return stop_.stop_requested() || (wishes_ && wishes_->open);
}

void Player::stands(const PlayerStatus& standing) {
  std::unique_lock lock(mutex_);
  const PlayerStatus old = std::exchange(standing_, standing);  // Its memory is freed without the lock.
  lock.unlock();
  on_news_();
}

void Player::reads(std::int64_t frame, std::vector<float> readings) {
  if (readings.empty()) return;
  const std::lock_guard lock(mutex_);
  new_readings_[frame] = std::move(readings);
}

void Player::forgets_readings_from(std::int64_t frame) {
  const std::lock_guard lock(mutex_);
  new_readings_.erase(new_readings_.lower_bound(frame), new_readings_.end());
  forgotten_from_ = std::min(forgotten_from_.value_or(frame), frame);
}

}  // namespace marey
