#include "scheduler/trace_writer.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

namespace marey::detail {
namespace {

/// Perfetto sorts threads by their numbers, so this gives those too.
int rank_of_lane(const std::string& lane) {
  constexpr std::array words{"frames",  "reader", "host",    "upload ahead", "upload", "launches",
                             "compute", "tasks",  "kernels", "download",     "writer"};
  const auto word = static_cast<int>(
      std::ranges::find_if(words, [&](const char* one) { return lane.find(one) != std::string::npos; }) -
      words.begin());
  const std::size_t slash = lane.find('/'), digit = lane.find_first_of("0123456789");
  const int number = digit >= slash ? 0 : std::atoi(lane.substr(digit, 4).c_str());
  if (!lane.starts_with("device")) return 10000 * (word < 3 ? word : 13) + number;
  constexpr int download = 9;
  const int queue = word == download ? 9 : slash == std::string::npos ? 0 : lane.back() - '1';
  return 30000 + 100 * number + 10 * queue + word;
}

}  // namespace

const char* category_of(const Span& span) {
  constexpr std::array activities{"host", "upload", "compute", "download"};
  switch (span.kind) {
    case Span::Kind::worker:
      return "worker";
    case Span::Kind::kernel:
      return "kernel";
    case Span::Kind::launch:
      return "launch";
    case Span::Kind::decoding:
      return "decoding";
    case Span::Kind::writing:
      return "writing";
    default:
      return activities.at(static_cast<std::size_t>(span.activity));
  }
}

std::string lane_order(const std::string& lane) { return fmt::format("{:06} {}", rank_of_lane(lane), lane); }

TraceWriter::TraceWriter(std::ostream& out) : out_(out) {
  out_ << R"({"displayTimeUnit":"ms","traceEvents":[)";
}

const std::string& TraceWriter::quoted(const std::string& text) {
  const auto [entry, is_new] = quoted_.try_emplace(text);
  if (is_new)
    entry->second = nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return entry->second;
}

void TraceWriter::begin_run(const std::string& name) {
  out_ << (process_++ > 0 ? ",\n" : "\n");
  out_ << fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})", process_,
                      quoted(name));
  threads_.clear();
}

/// Adds the event that names a new lane to `text`.
int TraceWriter::thread_of(const std::string& lane, std::string& text) {
  if (const auto known = threads_.find(lane); known != threads_.end()) return known->second;
  int thread = 200000 * process_ + rank_of_lane(lane);
  while (std::ranges::any_of(threads_, [&](const auto& other) { return other.second == thread; })) ++thread;
  text += fmt::format(
      ",\n"
      R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
      process_, thread, quoted(lane));
  return threads_[lane] = thread;
}

/// A JSON library would take longer over a frame's spans than a GPU takes over the frame.
void TraceWriter::write(const std::vector<Span>& spans) {
  const auto rounded = [](double us) { return std::round(us * 1e3) / 1e3; };
  std::string text;
  for (const Span& span : spans) {
    text.clear();
    const int thread = thread_of(span.lane, text);
    // With the task's own name, a share would count as one more run of it.
    const std::string& name =
        span.kind == Span::Kind::worker ? quoted("a share of " + span.name) : quoted(span.name);
    text += fmt::format(
        FMT_COMPILE(
            ",\n"
            R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{"frame":{})"),
        name, category_of(span), process_, thread, rounded(span.begin_us),
        rounded(span.end_us - span.begin_us), span.frame);
    if (span.bytes > 0) text += fmt::format(R"(,"bytes":{})", span.bytes);
    out_ << text << "}}";
  }
}

void TraceWriter::finish() { out_ << "\n]}\n"; }

}  // namespace marey::detail
