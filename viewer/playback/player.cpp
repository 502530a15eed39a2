#include "viewer/playback/player.hpp"

#include "io/text.hpp"

namespace marey::viewer {

Player::Player(std::function<void()> on_change)
    : on_change_(std::move(on_change)), thread_([this](const std::stop_token& stop) { serve(stop); }) {}

std::int64_t Player::ask(const PlayerRequest& request) {
  const std::lock_guard lock(mutex_);
  if (!request_ || request.open) request_ = PlayerRequest{.speed = request_ ? request_->speed : std::nullopt};
  const auto merge = [&](auto member) {
    if (request.*member) *request_.*member = request.*member;
  };
  merge(&PlayerRequest::open);
  merge(&PlayerRequest::change);
  merge(&PlayerRequest::layers);
  merge(&PlayerRequest::seek);
  merge(&PlayerRequest::play);
  merge(&PlayerRequest::loop);
  merge(&PlayerRequest::speed);
  merge(&PlayerRequest::beside);
  asked_.notify_one();
  return ++request_count_;
}

PlayerStatus Player::status() const {
  const std::lock_guard lock(mutex_);
  PlayerStatus status = status_;
  status.notes = notes_;
  if (request_) {
    status.is_idle = false;
    status.is_playing = request_->play.value_or(status.is_playing);
  }
  return status;
}

bool Player::update(Curves& curves) {
  std::unique_lock lock(mutex_);
  const auto dropped_from = std::exchange(dropped_from_, std::nullopt);
  Curves readings = std::exchange(new_readings_, {});
  lock.unlock();
  if (dropped_from) curves.erase(curves.lower_bound(*dropped_from), curves.end());
  for (auto& [frame, values] : readings) curves[frame] = std::move(values);
  return dropped_from || !readings.empty();
}

void Player::serve(const std::stop_token& stop) {
  Playback playback(*this);
  std::unique_lock lock(mutex_);
  stop_ = stop;
  while (!stop.stop_requested()) {
    const auto has_request = [&] { return request_.has_value(); };
    if (const auto due_us = playback.due_us()) {
      asked_.wait_for(lock, stop, std::chrono::duration<double, std::micro>(*due_us - trace_clock_us()),
                      has_request);
    } else {
      asked_.wait(lock, stop, has_request);
    }
    if (stop.stop_requested()) break;
    const auto request = std::exchange(request_, std::nullopt);
    const std::int64_t count = request_count_;
    if (request) {
      status_.is_idle = false;
      status_.is_playing = request->play.value_or(status_.is_playing);
      if (request->open) notes_.clear();
    }
    lock.unlock();
    if (request) playback.receive(*request, count);
    // A frame follows each request, so that a slider that keeps moving does not keep all frames off.
    if (const auto due_us = playback.due_us(); due_us && *due_us <= trace_clock_us()) playback.work();
    lock.lock();
  }
  lock.unlock();  // The playback's end may still ask whether to stop.
}

void Player::add_note(const std::string& text, bool is_warning) {
  constexpr std::size_t max_notes = 50;
  std::unique_lock lock(mutex_);
  const std::string line(io::trimmed(text));
  std::erase_if(notes_, [&](const PlayerStatus::Note& note) { return note.text == line; });
  if (notes_.size() == max_notes) notes_.erase(notes_.begin());
  notes_.push_back({line, is_warning});
  lock.unlock();
  on_change_();
}

bool Player::wants_stop() const {
  const std::lock_guard lock(mutex_);
  return stop_.stop_requested() || (request_ && request_->open);
}

bool Player::is_asked() const {
  const std::lock_guard lock(mutex_);
  return request_.has_value();
}

void Player::set_status(const PlayerStatus& status) {
  std::unique_lock lock(mutex_);
  const PlayerStatus old = std::exchange(status_, status);  // Its memory is freed without the lock.
  lock.unlock();
  on_change_();
}

void Player::add_readings(std::int64_t frame, std::vector<float> readings) {
  if (readings.empty()) return;
  const std::lock_guard lock(mutex_);
  new_readings_[frame] = std::move(readings);
}

void Player::drop_readings_from(std::int64_t frame) {
  const std::lock_guard lock(mutex_);
  new_readings_.erase(new_readings_.lower_bound(frame), new_readings_.end());
  dropped_from_ = std::min(dropped_from_.value_or(frame), frame);
}

}  // namespace marey::viewer
