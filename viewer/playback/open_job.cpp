#include "viewer/playback/open_job.hpp"

#include "io/joints_reader.hpp"

namespace marey::viewer {

void OpenJob::update(const JobRequest& request, const LayerChoices& layers) {
  auto [asked, options] = request.prepare();
  options.destination = jobs::Destination::viewer;
  options.live = false;  // The playback sets the pace.
  options.overlay = options.trace = options.report = "";
  session_.reset();

  const Parameters rows = job_->parameters(), asked_rows = asked->parameters();
  std::vector<Words> inputs{{options.frames, std::to_string(options.fps), options.value_range}};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].set(asked_rows[i].get());
    if (rows[i].role != Parameter::Role::setting && !rows[i].has(Parameter::output) &&
        !rows[i].has(Parameter::corrections) && !can_be_drawn(rows[i]))
      inputs.push_back(rows[i].words());
  }

  // The old run lasts until the new one has its engine, so that their devices stay open.
  if (run_) run_->change_options(options);
  std::unique_ptr<jobs::Run> old_run;
  if (!run_ || inputs != inputs_) {
    cache_ = std::make_unique<jobs::DefinitionCache>();
    old_run = std::exchange(run_, std::make_unique<jobs::Run>(options, listener_, &frames_));
    inputs_ = std::move(inputs);
    effect_.drops_checkpoints = true;
  }
  session_ = std::make_unique<JobSession>(*job_, *run_, *cache_, layers);
  if (std::exchange(cache_->has_dropped, false)) effect_.drops_checkpoints = true;

  std::map<std::string, Words> settings{{"seed", {std::to_string(options.seed)}}};
  for (const Parameter& row : rows) {
    if ((row.role == Parameter::Role::setting && !row.has(Parameter::output)) || can_be_drawn(row))
      settings[row.name] = row.words();
  }
  if (std::exchange(settings_, settings) != settings) note_change(INT64_MIN);
  if (const Parameter* file = jobs::find_parameter(rows, Parameter::corrections))
    compare_corrections(file->words());
}

void OpenJob::note_change(std::int64_t frame) {
  effect_.first_changed_frame = std::min(effect_.first_changed_frame.value_or(frame), frame);
}

void OpenJob::compare_corrections(const Words& file) {
  const auto earlier = std::exchange(
      corrections_, file.empty() ? decltype(corrections_)() : io::read_corrections(file.front()));
  const auto is_same = [](const auto& a, const auto& b) {
    return a.first == b.first &&
           std::ranges::equal(std::as_bytes(std::span(a.second)), std::as_bytes(std::span(b.second)));
  };
  const auto [old_one, new_one] = std::ranges::mismatch(earlier, corrections_, is_same);
  if (old_one != earlier.end()) note_change(old_one->first);
  if (new_one != corrections_.end()) note_change(new_one->first);
}

}  // namespace marey::viewer
