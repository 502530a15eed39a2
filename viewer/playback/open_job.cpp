#include "viewer/playback/open_job.hpp"

#include "io/joints_reader.hpp"

namespace marey {

OpenJob::OpenJob(JobRequest::Make make, JobListener& listener, std::shared_ptr<Observer> observer)
    : listener_(listener), observer_(std::move(observer)), job_(make()) {}

SessionInfo OpenJob::update(const JobRequest& request, const LayerChoices& layers) {
  auto [asked, options] = request.prepare();
  options.live = false;  // The playback sets the pace.
  options.overlay = options.trace = options.report = "";

  const Parameters rows = job_->parameters(), asked_rows = asked->parameters();
  std::map<std::string, Words> inputs{
      {"frames", {options.frames, std::to_string(options.fps), options.value_range}}};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].set(asked_rows[i].get());
    if (rows[i].role != Parameter::Role::setting && !rows[i].is_output && rows[i].name != "corrections")
      inputs[rows[i].name] = rows[i].words();
  }

  if (run_) run_->change_options(options);
  // The old run lasts until the new one has its engine, so that their devices stay open.
  std::unique_ptr<JobRun> old_run;
  if (!take_ || inputs != inputs_ || take_->is_outdated()) {
    take_.reset();
    effect_.is_new_take = true;
    old_run = std::exchange(run_, std::make_unique<JobRun>(options, listener_, cache_, observer_));
    take_ = job_->take(*run_);
    inputs_ = std::move(inputs);
  }
  SessionInfo outline = take_->build(layers);

  std::map<std::string, Words> settings{{"seed", {std::to_string(options.seed)}}};
  for (const Parameter& row : rows) {
    if (row.role == Parameter::Role::setting && !row.is_output) settings[row.name] = row.words();
  }
  if (std::exchange(settings_, settings) != settings) note_change(INT64_MIN);
  compare_corrections(rows);
  return outline;
}

void OpenJob::note_change(std::int64_t frame) {
  effect_.first_changed_frame = std::min(effect_.first_changed_frame.value_or(frame), frame);
}

void OpenJob::compare_corrections(const Parameters& rows) {
  const auto row = std::ranges::find(rows, "corrections", &Parameter::name);
  if (row == rows.end()) return;
  const auto earlier =
      std::exchange(corrections_, row->words().empty() ? decltype(corrections_)()
                                                       : io::read_corrections(row->words().front()));
  const auto is_same = [](const auto& a, const auto& b) {
    return a.first == b.first &&
           std::ranges::equal(std::as_bytes(std::span(a.second)), std::as_bytes(std::span(b.second)));
  };
  const auto [old_one, new_one] = std::ranges::mismatch(earlier, corrections_, is_same);
  if (old_one != earlier.end()) note_change(old_one->first);
  if (new_one != corrections_.end()) note_change(new_one->first);
}

}  // namespace marey
