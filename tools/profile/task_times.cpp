#include "tools/profile/task_times.hpp"

#include <cmath>

namespace marey::tools {
namespace {

/// The spans that hold no others, by frame: threads' work, transfers, and kernels under their tasks' names.
std::map<std::int64_t, std::vector<Span>> innermost_spans(const std::vector<Span>& spans) {
  std::map<std::int64_t, std::vector<Span>> frames;
  std::map<std::string, std::vector<Span>> unclaimed;  // By device. A task is recorded after its kernels.
  for (const Span& span : spans) {
    const std::string device = span.lane.substr(0, span.lane.rfind(' '));
    if (span.kind == Span::Kind::kernel) {
      unclaimed[device].push_back(span);
    } else if (span.kind == Span::Kind::task && span.activity == Activity::compute) {
      for (Span& kernel : std::exchange(unclaimed[device], {})) {
        kernel.name = span.name;
        frames[span.frame].push_back(std::move(kernel));
      }
    } else if (span.kind == Span::Kind::task || span.kind == Span::Kind::worker ||
               span.kind == Span::Kind::transfer) {
      frames[span.frame].push_back(span);
    }
  }
  return frames;
}

/// From a frame's last span back: each waited for the one that ended last before it began. A device's clock
/// may be off by a little, so that one may also end just after.
std::vector<const Span*> chain_through(std::vector<Span>& spans) {
  constexpr double clock_slack_us = 30;
  std::ranges::sort(spans, std::greater(), &Span::end_us);
  std::vector<const Span*> chain;
  for (const Span& span : spans) {
    if (span.kind == Span::Kind::worker) continue;
    const Span* later = chain.empty() ? nullptr : chain.back();
    const bool crosses =
        later != nullptr && (later->activity == Activity::host) != (span.activity == Activity::host);
    if (later == nullptr || span.end_us <= later->begin_us + (crosses ? clock_slack_us : 1))
      chain.push_back(&span);
  }
  return chain;
}

/// How many threads each task keeps busy.
using ThreadCounts = std::map<std::string, int>;

/// Calls `visit(middle_us, ms, counts, all)` for each stretch in which no thread begins or ends work.
template <class Visit>
void for_host_stretches(const std::vector<Span>& spans, const Visit& visit) {
  std::vector<std::tuple<double, int, const Span*>> changes;
  for (const Span& span : spans) {
    if (span.activity == Activity::host)
      changes.insert(changes.end(), {{span.begin_us, 1, &span}, {span.end_us, -1, &span}});
  }
  std::ranges::sort(changes);
  ThreadCounts counts;
  int all = 0;
  for (double last_us = 0; const auto& [us, change, span] : changes) {
    if (all > 0 && us > last_us) visit((last_us + us) / 2, (us - last_us) / 1e3, counts, all);
    counts[span->name] += change;
    if (counts[span->name] == 0) counts.erase(span->name);
    all += change;
    last_us = us;
  }
}

/// While the host is full, a task on the chain also waits for those that have taken its threads.
void add_host_links(const std::vector<Span>& spans, const std::vector<const Span*>& chain, int threads,
                    double weight, CriticalPath& path) {
  for_host_stretches(spans, [&](double middle_us, double ms, const ThreadCounts& counts, int all) {
    const auto link =
        std::ranges::partition_point(chain, [&](const Span* one) { return one->begin_us > middle_us; });
    if (link == chain.end() || (*link)->end_us < middle_us || (*link)->activity != Activity::host) return;
    if (5 * all < 4 * threads) {
      path.links[(*link)->name].ms += weight * ms;
      return;
    }
    for (const auto& [name, count] : counts) path.links[name].ms += weight * ms * count / all;
  });
}

/// A kernel's own timestamps include its start, which is all that the shortest one takes.
double kernel_start_us(const std::vector<TracedFrames>& traces) {
  constexpr double longest_start_us = 5;
  double us = longest_start_us;
  for (const TracedFrames& traced : traces) {
    for (const Span& span : traced.spans) {
      if (span.kind == Span::Kind::kernel) us = std::min(us, span.end_us - span.begin_us);
    }
  }
  return us;
}

}  // namespace

std::map<std::string, TaskTime> task_times(const std::vector<TracedFrames>& traces, Activity where) {
  std::map<std::string, TaskTime> times;
  for (const auto& [spans, runs_per_frame] : traces) {
    std::map<std::string, std::vector<double>> samples_ms;
    const auto frames = innermost_spans(spans);
    for (const auto& [frame, own] : frames) {
      std::map<std::string, double> sums_ms;
      if (where == Activity::host) {
        for_host_stretches(own, [&](double /*middle_us*/, double ms, const ThreadCounts& counts, int all) {
          for (const auto& [name, count] : counts) sums_ms[name] += ms * count / all;
        });
      }
      for (const Span& span : own) {
        if (span.kind != Span::Kind::kernel || where == Activity::host) continue;
        sums_ms[span.name] += (span.end_us - span.begin_us) / 1e3;
        times[span.name].launches += runs_per_frame / static_cast<double>(frames.size());
      }
      for (const auto& [name, ms] : sums_ms) samples_ms[name].push_back(runs_per_frame * ms);
    }
    for (auto& [name, samples] : samples_ms) {
      std::ranges::sort(samples);
      const std::size_t tenth = samples.size() / 10;
      TaskTime& time = times[name];
      time.median_ms += samples[samples.size() / 2];
      time.p10_ms += samples[tenth];
      time.p90_ms += samples[samples.size() - 1 - tenth];
    }
  }
  return times;
}

double CriticalPath::total_ms() const {
  double ms = gaps_ms;
  for (const auto& [name, link] : links) ms += link.ms;
  return ms;
}

double CriticalPath::share_of(const std::string& name) const {
  return links.contains(name) && total_ms() > 0 ? links.at(name).ms / total_ms() : 0;
}

CriticalPath critical_path(const ProfileRun& run) {
  CriticalPath path;
  const double start_us = kernel_start_us(run.traces);
  double traced_frame_ms = 0;
  for (const auto& [spans, runs_per_frame] : run.traces) {
    auto frames = innermost_spans(spans);
    if (frames.empty()) continue;
    const double weight = runs_per_frame / static_cast<double>(frames.size());
    double first_us = HUGE_VAL, last_us = -HUGE_VAL;
    for (auto& [frame, own] : frames) {
      const std::vector<const Span*> chain = chain_through(own);
      add_host_links(own, chain, run.threads, weight, path);
      for (const Span* span : chain) {
        first_us = std::min(first_us, span->begin_us);
        last_us = std::max(last_us, span->end_us);
        if (span->activity == Activity::host) continue;
        CriticalPath::Link& link = path.links[span->name];
        const bool is_kernel = span->kind == Span::Kind::kernel;
        link.ms += weight * (span->end_us - span->begin_us - (is_kernel ? start_us : 0)) / 1e3;
        link.activity = span->activity;
        link.bytes += weight * static_cast<double>(span->bytes);
        path.launches += is_kernel ? weight : 0;
      }
    }
    traced_frame_ms += weight * (last_us - first_us) / 1e3;
  }
  path.gaps_ms = std::max(std::min(traced_frame_ms, run.pace.frame_ms) - path.total_ms(), 0.0);
  return path;
}

}  // namespace marey::tools
