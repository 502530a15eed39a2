#include "jobs/registry.hpp"

#include <mutex>

#include "io/text.hpp"
#include "jobs/builtin/builtin_job.hpp"

namespace marey::jobs {
namespace {

std::mutex registry_mutex;

/// It is never destroyed, since Python's jobs could not be once its interpreter has ended.
std::vector<KnownJob>& registry() {
  static auto& all = *[] {
    auto* builtin = new std::vector<KnownJob>();
    for (const auto make : builtin_jobs) {
      const Job::About about = make()->about();
      builtin->push_back({about, make, "marey " + about.name});
    }
    return builtin;
  }();
  return all;
}

}  // namespace

std::vector<KnownJob> known_jobs() {
  const std::lock_guard lock(registry_mutex);
  return registry();
}

KnownJob find_job(const std::string& name) {
  const std::lock_guard lock(registry_mutex);
  std::vector<std::string> names;
  for (const KnownJob& job : registry()) {
    if (names.emplace_back(job.about.name) == name) return job;
  }
  throw UsageError("there is no job '" + name + "'; the nearest is '" + io::nearest_name(name, names) + "'");
}

void add_job(const MakeJob& make, const std::string& command) {
  KnownJob job{make()->about(), make, command};
  const std::lock_guard lock(registry_mutex);
  std::erase_if(registry(), [&](const KnownJob& other) { return other.about.name == job.about.name; });
  registry().push_back(std::move(job));
}

}  // namespace marey::jobs

void marey::add_job(const MakeJob& make) { jobs::add_job(make, make()->about().name); }
