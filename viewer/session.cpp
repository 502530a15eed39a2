#include "viewer/session.hpp"

namespace marey::viewer {

void Session::ask(const PlayerRequest& request) {
  if (request.open || request.change || request.play.value_or(false)) dismissed_error_.clear();
  asked_ = player_.ask(request);
  now_.is_playing = request.play.value_or(now_.is_playing);
}

void Session::begin_frame(double input_us) {
  input_us_ = input_us;
  const PlayerStatus earlier = std::exchange(now_, player_.status());
  player_.update(curves_);
  if (now_.received < opened_) {
    now_ = {.is_idle = false};  // It is still of the last job.
    curves_.clear();
  }
  if (kept_) kept_->update(now_);
  if (setup_ && now_.info && (now_.report != earlier.report || now_.info != earlier.info))
    setup_->learn(now_);
  if (setup_ && now_.info && is_answered() && now_.error.empty() && working_request_ != asked_) {
    working_ = setup_->request();
    working_request_ = asked_;
  }
}

void Session::end_frame() {
  // A change that a later one has overtaken is answered along with it.
  std::optional<double> oldest_us;
  for (; !changes_.empty() && changes_.front().first <= now_.answered; changes_.pop_front())
    oldest_us = oldest_us.value_or(changes_.front().second);
  if (!oldest_us || !now_.error.empty()) return;
  const double whole_ms = (trace_clock_us() - *oldest_us) / 1e3;
  statistics.change_ms.add(whole_ms);
  statistics.beyond_compute_ms.add(whole_ms - now_.frame_ms);
}

void Session::attempt(const std::function<void()>& action) {
  try {
    own_error_.clear();
    action();
  } catch (const std::exception& thrown) {
    own_error_ = thrown.what();
  }
}

void Session::open(const JobRequest& request, bool plays) {
  attempt([&] {
    setup_ = std::make_unique<Setup>(request);
    layers_.clear();
    loop_.reset();
    styles = {};
    kept_.reset();
    person = 1;
    working_.reset();
    changes_.clear();
    notice.clear();
    ask({.open = setup_->request(), .play = plays});
    opened_ = asked_;
  });
}

void Session::change(const std::function<void(Setup&)>& edit) {
  attempt([&] {
    edit(*setup_);
    ask({.change = setup_->request()});
    if (!now_.is_playing && now_.result) changes_.emplace_back(asked_, input_us_);
  });
}

void Session::set(const std::string& name, const Words& words) {
  change([&](Setup& setup) { setup.set(name, words); });
}

void Session::go_back_to(const JobRequest& request) {
  change([&](Setup& setup) {
    for (const Parameter& row : setup.rows()) {
      if (row.has(Parameter::corrections)) continue;
      setup.set(row.name,
                request.given.contains(row.name) ? request.given.at(row.name) : setup.default_of(row.name));
    }
  });
}

void Session::load_settings(const Path& path) {
  setup_->load(path);
  notice = "Loaded " + path.string();
  change([&](Setup& setup) {
    for (const std::string& file : setup.load_files_beside(path)) notice += " and " + file;
  });
}

void Session::save_settings(const Path& path) {
  const Words written = setup_->files_of_save(path);
  offer_command("Saved. To repeat this run: ", setup_->save(path));

  // A must not go on as if a file that it has read were still the same.
  const auto is_replaced = [&](const auto& option) {
    std::error_code ignored;
    return std::ranges::any_of(written, [&](const Path& file) {
      return option.second.size() == 1 && std::filesystem::equivalent(file, option.second.front(), ignored);
    });
  };
  if (kept_ && std::ranges::any_of(kept_->request().given, is_replaced)) forget_kept();
}

std::optional<double> Session::change_pending_us() const {
  if (changes_.empty() || changes_.front().first <= now_.answered) return std::nullopt;
  return trace_clock_us() - changes_.front().second;
}

void Session::show_layer(const std::string& name, bool is_shown) {
  layers_[name] = is_shown;
  ask({.layers = layers_});
  if (kept_) kept_->show_layers(layers_);
}

bool Session::shows(const LayerInfo& layer) const {
  return layers_.contains(layer.name) ? layers_.at(layer.name) : layer.is_shown;
}

void Session::pause_at(std::int64_t frame) {
  play(false);
  if (!now_.info || (!now_.info->can_seek && frame != playhead() + 1)) return;
  const io::FrameRange all = now_.info->frames;
  frame = std::max(std::min(frame, all.end - 1), all.begin);
  ask({.seek = frame});
  sought_ = {asked_, frame};
}

void Session::keep() {
  if (!now_.result || !working_) return;
  kept_ = std::make_shared<Reference>(*working_, layers_, now_, curves_, on_news_);
  if (comparison == Comparison::off) comparison = Comparison::side_by_side;
  ask({.beside = FrameSupplier(std::bind_front(&Reference::follow, kept_))});
}

void Session::forget_kept() {
  kept_.reset();
  ask({.beside = FrameSupplier()});
}

void Session::offer_command(const std::string& words, const std::string& command) {
  notice = words + command;
  offered_command_ = command;
}

std::int64_t Session::playhead() const {
  if (sought_.first > std::max(now_.answered, opened_)) return sought_.second;
  return now_.result ? now_.result->frame : now_.info ? now_.info->frames.begin : 0;
}

io::FrameRange Session::frames() const {
  if (!now_.info) return {0, 1};
  io::FrameRange known = now_.info->frames;
  if (known.end == io::FrameRange().end)
    known.end = std::max(playhead(), curves_.empty() ? 0 : curves_.rbegin()->first) + 100;
  return {known.begin, std::max(known.end, known.begin + 1)};
}

std::string Session::error() const {
  return !own_error_.empty() ? own_error_ : now_.error == dismissed_error_ ? "" : now_.error;
}

std::string Session::warning() const {
  for (const auto& [text, is_warning] : now_.notes) {
    if (is_warning && !dismissed_warnings_.contains(text)) return text;
  }
  return "";
}

void Session::dismiss() {
  if (error().empty()) dismissed_warnings_.insert(warning());
  if (std::exchange(own_error_, "").empty()) dismissed_error_ = now_.error;
}

std::optional<JobRequest> Session::undoable() const {
  const bool has_failed =
      own_error_.empty() && !now_.error.empty() && working_ && working_->given != setup_->request().given;
  return has_failed ? working_ : std::nullopt;
}

}  // namespace marey::viewer
