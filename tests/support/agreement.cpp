#include "tests/support/agreement.hpp"

#include <cmath>

#include "cl_kernels/math/homography.h"
#include "cl_kernels/math/scale_space.h"
#include "host_tasks/isa.hpp"

#include <set>

namespace marey::test {
namespace {

constexpr int max_simulated_cases = 4;

/// These have no narrow case, so a simulator runs their first.
const std::set<std::string> always_wide{
    "aim_views", "span_tables", "edge_distances", "count_fit",  "exposure",      "silhouettes",
    "refill",    "scene",       "refine_corners", "camera",     "orientations",  "descriptors",
    "aim_masks", "hide_others", "read_landmarks", "read_masks", "survey_motion", "learn_colours"};

/// The columns that hold numbers, in the order of the outputs and of their fields.
void flatten(const Column& column, std::vector<const Column*>& all) {
  if (column.fields.empty() || !column.overflows.empty() || !column.numbers.empty()) all.push_back(&column);
  for (const Column& field : column.fields) flatten(field, all);
}

void compare(const Column& expected, const Column& found, std::span<const Agreement> agreements) {
  std::vector<const Column*> ours, theirs;
  flatten(expected, ours);
  flatten(found, theirs);
  REQUIRE(theirs.size() == ours.size());
  REQUIRE((agreements.size() == 1 || agreements.size() == ours.size()));
  for (std::size_t column = 0; column < ours.size(); ++column) {
    CAPTURE(column);
    const std::vector<double>&a = ours[column]->numbers, &b = theirs[column]->numbers;
    const Agreement agreement = agreements[column % agreements.size()];
    CHECK(ours[column]->overflows == theirs[column]->overflows);
    REQUIRE(b.size() == a.size());
    std::size_t agreeing = 0;
    double worst = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const double difference = std::abs(b[i] - a[i]);
      agreeing += difference <= agreement.tolerance ? 1 : 0;
      worst = std::max(worst, difference);
    }
    CAPTURE(worst);
    CHECK(static_cast<double>(agreeing) >= agreement.share * static_cast<double>(a.size()));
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

void append(Column& column, const Homography& map) {
  for (const float y : {0.0F, 512.0F}) {
    for (const float x : {0.0F, 512.0F}) {
      const math::SamplePoint at = math::warp_point(map, x, y);
      append(column, std::array{at.x, at.y});
    }
  }
}

void append(Column& column, ScaleSpace::ConstView space) {
  for (int index = 0; index < math::octave_count(space.layout); ++index) {
    const Octave octave = math::octave_of(space.layout, index);
    for (int y = 0; y < octave_levels * octave.height; ++y)
      append(column, std::span(space.data + octave.offset + y * octave.pitch, octave.width));
  }
}

void append(Column& column, FlowField::ConstView field) {
  for (int y = 0; y < 2 * field.layout.height; ++y)
    append(column, std::span(field.row(0, y), field.layout.width));
}

void append(Column& column, const GreySet::ConstView& images) {
  for (int image = 0; image < images.shape.count(); ++image) append(column, images[image]);
}

void append(Column& column, const BackgroundSet::ConstView& pictures) { append(column, pictures[0]); }

void append(Column& column, Pyramid::ConstView pyramid) {
  for (int level = 0; level <= pyramid.shape.levels; ++level) append(column, pyramid[level]);
}

void append(Column& column, BitMask::ConstView mask) {
  append(column, std::span(mask.words, BitMask::word_count(mask.size)));
}

void append(Column& column, Batch::ConstView batch) {
  for (int field = 0; field < batch.fields; ++field) append(column, std::span(&batch(0, field), batch.count));
}

void check_agreement(const Graph& graph, const std::vector<ValueId>& outputs, const std::string& task,
                     std::type_index operation, std::span<const Agreement> agreements, std::int64_t dop,
                     bool splits, const std::function<Column(const Pending&)>& columns_of) {
  CAPTURE(task);
  const auto run_on = [&](const Engine& engine) {
    return columns_of(engine.compile(graph, outputs).submit());
  };
  const Column expected = run_on(host_engine());
  static std::map<std::type_index, int> cases_by_operation;
  int& cases = cases_by_operation[operation];  // Two operations may share a name.
  const bool is_simulated = max_device_dop().has_value();
  const bool is_wide = dop > max_device_dop().value_or(dop);
  if (!is_simulated || cases < (!is_wide ? max_simulated_cases : always_wide.contains(task) ? 1 : 0)) {
    INFO("on the device");
    Pipeline pipeline = engine_for(task, Place::device).compile(graph, outputs);
    const Column found = columns_of(pipeline.submit());
    compare(expected, found, agreements);
    if (splits && !is_wide && (!is_simulated || cases == 0)) {
      INFO("split");
      compare(expected, run_on(engine_for(task, Place::split)), agreements);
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
    const Column found = run_on(host_engine());
    host::limit_isa(widest);
    compare(expected, found, agreements);
  }
}

}  // namespace marey::test
