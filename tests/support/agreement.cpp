#include "tests/support/agreement.hpp"

#include <set>

#include "host_tasks/isa.hpp"
#include "scheduler/proof/comparison.hpp"

namespace marey::test {
namespace {

constexpr int max_simulated_cases = 4;

/// These have no narrow case, so a simulator runs their first.
const std::set<std::string> always_wide{
    "aim_views", "span_tables", "edge_distances", "count_fit",  "exposure",      "silhouettes",
    "refill",    "scene",       "refine_corners", "camera",     "orientations",  "descriptors",
    "aim_masks", "hide_others", "read_landmarks", "read_masks", "survey_motion", "learn_colours"};

/// A frame's results, which its numbers point into.
struct Run {
  Pending result;
  std::vector<detail::Numbers> numbers;
};

void compare(const Run& expected, const Run& found, std::span<const Agreement> agreements) {
  for (std::size_t output = 0; output < expected.numbers.size(); ++output)
    CHECK(found.numbers[output].items == expected.numbers[output].items);
  int index = 0;
  for (detail::ColumnDifference& column :
       detail::compare_outputs(expected.numbers, found.numbers, agreements)) {
    INFO("column ", index, ": ", column.outliers, " of ", column.count, " differ, by up to ", column.worst);
    column.outliers += column.nans;
    CHECK(column.agrees());
    ++index;
  }
}

/// All other tasks run on the host.
Engine engine_for(const std::string& task, Place place, Tuning tuning = {}) {
  EngineOptions options = on_test_device(Placement::host);
  options.pins = {{task, place}};
  options.tuning = std::move(tuning);
  return Engine(options);
}

/// Every variant of the task's kernels, with their groups at the ends of what is on offer.
std::vector<Tuning> other_tunings(const PipelineReport& report) {
  std::vector<Tuning> tunings;
  for (const TaskReport& task : report.tasks) {
    for (const auto& [knob, values] : task.knobs) {
      const bool is_shape = values.front().find('x') != std::string::npos;
      for (std::size_t i = 1; i < (is_shape ? 2 : values.size()); ++i) {
        tunings.resize(std::max(tunings.size(), i), {.route = Route::pinned});
        tunings[i - 1].choices[knob] = is_shape ? values.back() : values[i];
      }
    }
  }
  return tunings;
}

}  // namespace

void check_agreement(const Graph& graph, const std::vector<ValueId>& outputs, const std::string& task,
                     std::type_index operation, std::span<const Agreement> agreements, std::int64_t dop,
                     bool splits, const NumbersOf& numbers_of) {
  CAPTURE(task);
  const auto run = [&](Pipeline& pipeline) {
    const Pending result = pipeline.submit();
    return Run{result, numbers_of(result)};
  };
  const auto run_on = [&](const Engine& engine) {
    Pipeline pipeline = engine.compile(graph, outputs);
    return run(pipeline);
  };
  const Run expected = run_on(host_engine());
  static std::map<std::type_index, int> cases_by_operation;
  int& cases = cases_by_operation[operation];  // Two operations may share a name.
  const bool is_simulated = max_device_dop().has_value();
  const bool is_wide = dop > max_device_dop().value_or(dop);
  if (!is_simulated || cases < (!is_wide ? max_simulated_cases : always_wide.contains(task) ? 1 : 0)) {
    INFO("on the device");
    Pipeline pipeline = engine_for(task, Place::device).compile(graph, outputs);
    const Run found = run(pipeline);
    compare(expected, found, agreements);
    if (splits && !is_wide && (!is_simulated || cases == 0)) {
      INFO("split");
      compare(expected, run_on(engine_for(task, Place::split)), agreements);
    }

    if (!is_simulated && cases < 2) {
      INFO("in short launches");
      const double gflops =
          2e-5 * static_cast<double>(dop);  // About a fifth of a light kernel's items in each.
      compare(found, run_on(engine_for(task, Place::device, {.gflops = gflops})),
              as_list(Agreement::exact()));
    }

    // Each choice is another build, so they are tried on a task's first few cases.
    for (const Tuning& tuning : ++cases <= (is_wide        ? 0
                                            : is_simulated ? 1
                                                           : 3)
                                    ? other_tunings(pipeline.report())
                                    : std::vector<Tuning>()) {
      INFO("with ", tuning.choices.begin()->first, " at ", tuning.choices.begin()->second);
      compare(found, run_on(engine_for(task, Place::device, tuning)), as_list(Agreement::exact()));
    }
  }
  const host::Isa widest = host::best_isa();
  for (const host::Isa isa : {host::Isa::baseline, host::Isa::avx2}) {
    if (isa >= widest || is_simulated) continue;
    INFO("with instruction set ", static_cast<int>(isa));
    host::limit_isa(isa);
    const Run found = run_on(host_engine());
    host::limit_isa(widest);
    compare(expected, found, agreements);
  }
}

}  // namespace marey::test
