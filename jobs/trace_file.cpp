#include "jobs/trace_file.hpp"

namespace marey::jobs {
namespace {

constexpr std::size_t spans_written_at_once = 4096;

}  // namespace

TraceFile::TraceFile(std::ostream& out, const std::string& job, std::shared_ptr<Observer> also)
    : writer_(out), also_(std::move(also)) {
  writer_.begin_run(job);
  thread_ = std::jthread([this](const std::stop_token& stop) { write_while_running(stop); });
}

void TraceFile::record(Span span) {
  if (also_) also_->record(span);
  const std::lock_guard lock(mutex_);
  if (is_finished_) return;
  unwritten_.push_back(std::move(span));
  if (unwritten_.size() == spans_written_at_once) filled_.notify_one();
}

void TraceFile::write_while_running(const std::stop_token& stop) {
  std::vector<Span> spans;
  for (bool goes_on = true; goes_on; spans.clear()) {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, stop, [&] { return unwritten_.size() >= spans_written_at_once; });
    is_finished_ = stop.stop_requested();
    goes_on = !is_finished_;
    std::swap(spans, unwritten_);
    lock.unlock();

    writer_.write(spans);
    for (const Span& span : spans) {
      if (span.kind == Span::Kind::step || span.kind == Span::Kind::transfer)
        steps_and_transfers_.record({{}, span.activity, {}, 0, span.begin_us, span.end_us});
    }
  }
}

double TraceFile::finish() {
  stop();
  writer_.finish();
  return steps_and_transfers_.hidden_transfer_share();
}

}  // namespace marey::jobs
