#include "tests/support/agreement.hpp"

#include <cmath>

#include "cl_kernels/math/scale_space.h"
#include "host_tasks/isa.hpp"

#include <set>

namespace marey::test {
namespace {

constexpr int max_simulated_cases = 4;

/// These have no narrow case, so a simulator runs their first.
const std::set<std::string> always_wide{"aim_views",      "span_tables", "edge_distances", "count_fit",
                                        "exposure",       "silhouettes", "refill",         "threshold",
                                        "refine_corners", "camera",      "orientations",   "descriptors"};

template <class... Values>
void append_all(Numbers& numbers, const Values&... values) {
  (append(numbers, values), ...);
}

void compare(const Numbers& expected, const Numbers& found, Agreement agreement) {
  REQUIRE(found.size() == expected.size());
  std::size_t agreeing = 0;
  double worst = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double difference = std::abs(found[i] - expected[i]);
    agreeing += difference <= agreement.tolerance ? 1 : 0;
    worst = std::max(worst, difference);
  }
  CAPTURE(worst);
  CHECK(static_cast<double>(agreeing) >= agreement.share * static_cast<double>(found.size()));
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

void append(Numbers& numbers, const Corner& corner) { append_all(numbers, corner.x, corner.y, corner.score); }

void append(Numbers& numbers, const Track& track) {
  append_all(numbers, track.x, track.y, track.dx, track.dy, track.gain, track.id, track.status, track.age);
}

void append(Numbers& numbers, const CameraMotion& camera) {
  append_all(numbers, std::span<const float>(camera.current_from_previous.h), camera.gain, camera.inliers,
             camera.status);
}

void append(Numbers& numbers, const Region& region) {
  append_all(numbers, region.x, region.y, region.width, region.height, region.area);
}

void append(Numbers& numbers, const Aim& aim) {
  for (const auto& row : aim.rows) append(numbers, std::span<const float>(row));
  append(numbers, aim.focal);
}

void append(Numbers& numbers, const BodyState& state) {
  using Floats = std::span<const float>;
  append_all(numbers, Floats(state.root), Floats(state.values), Floats(state.step), state.boldness,
             state.key);
}

void append(Numbers& numbers, const DrawnPart& part) {
  using Floats = std::span<const float>;
  append_all(numbers, Floats(part.x), Floats(part.y), Floats(part.radius));
}

void append(Numbers& numbers, const FitCounts& counts) {
  append_all(numbers, counts.foreground, counts.body, counts.seen, counts.both);
  for (const LimbCounts& limb : counts.limbs) append_all(numbers, limb.area, limb.spilled, limb.alone);
}

void append(Numbers& numbers, const Exposure& exposure) {
  append_all(numbers, std::span<const float>(exposure.gain), exposure.noise);
}

void append(Numbers& numbers, const Bgr& pixel) { append_all(numbers, pixel.blue, pixel.green, pixel.red); }
void append(Numbers& numbers, const FloatBgr& pixel) {
  append_all(numbers, pixel.blue, pixel.green, pixel.red);
}
void append(Numbers& numbers, const Gradient& gradient) { append_all(numbers, gradient.x, gradient.y); }
void append(Numbers& numbers, const FlowVector& flow) { append_all(numbers, flow.u, flow.v); }
void append(Numbers& numbers, const PatchFlow& patch) { append_all(numbers, patch.u, patch.v, patch.offset); }

void append(Numbers& numbers, const BackgroundSet::ConstView& pictures) {
  for (const BackgroundPixel& pixel : std::span(pictures.data, pictures[0].size.area()))
    append_all(numbers, pixel.colour, pixel.slack);
}

void append(Numbers& numbers, const Keypoint& keypoint) {
  append_all(numbers, keypoint.x, keypoint.y, keypoint.scale, keypoint.angle, keypoint.strength,
             keypoint.level);
}

void append(Numbers& numbers, const Descriptor& descriptor) {
  append(numbers, std::span<const uchar>(descriptor.bins));
}

void append(Numbers& numbers, const Match& match) {
  append_all(numbers, match.from, match.to, match.nearest, match.second, match.is_mutual);
}

void append(Numbers& numbers, const TileShift& shift) {
  append_all(numbers, shift.dx, shift.dy, shift.xx, shift.xy, shift.yy);
}

void append(Numbers& numbers, const BlockMatch& match) {
  append(numbers, match.disparity);
  append(numbers, match.distance);
}
void append(Numbers& numbers, const Pick& pick) {
  append_all(numbers, pick.level, pick.total, pick.below, pick.above, pick.rival, pick.cost);
}

void append(Numbers& numbers, ScaleSpace::ConstView space) {
  for (int index = 0; index < math::octave_count(space.layout); ++index) {
    const Octave octave = math::octave_of(space.layout, index);
    for (int y = 0; y < octave_levels * octave.height; ++y)
      append(numbers, std::span(space.data + octave.offset + y * octave.pitch, octave.width));
  }
}

void append(Numbers& numbers, FlowField::ConstView field) {
  for (int y = 0; y < 2 * field.layout.height; ++y)
    append(numbers, std::span(field.row(0, y), field.layout.width));
}

void append(Numbers& numbers, const GreySet::ConstView& images) {
  for (int image = 0; image < images.shape.count(); ++image) append(numbers, images[image]);
}

void append(Numbers& numbers, Pyramid::ConstView pyramid) {
  for (int level = 0; level <= pyramid.shape.levels; ++level) append(numbers, pyramid[level]);
}

void append(Numbers& numbers, BitMask::ConstView mask) {
  append(numbers, std::span(mask.words, BitMask::word_count(mask.size)));
}

void append(Numbers& numbers, Batch::ConstView batch) {
  for (int field = 0; field < batch.fields; ++field)
    append(numbers, std::span(&batch(0, field), batch.count));
}

void check_agreement(const Graph& graph, const std::vector<ValueId>& outputs, const std::string& task,
                     std::type_index operation, Agreement agreement, std::int64_t dop, bool splits,
                     const std::function<Numbers(const Pending&)>& numbers_of) {
  CAPTURE(task);
  const auto run_on = [&](const Engine& engine) {
    return numbers_of(engine.compile(graph, outputs).submit());
  };
  const Numbers expected = run_on(host_engine());
  static std::map<std::type_index, int> cases_by_operation;
  int& cases = cases_by_operation[operation];  // Two operations may share a name.
  const bool is_simulated = max_device_dop().has_value();
  const bool is_wide = dop > max_device_dop().value_or(dop);
  if (!is_simulated || cases < (!is_wide ? max_simulated_cases : always_wide.contains(task) ? 1 : 0)) {
    INFO("on the device");
    Pipeline pipeline = engine_for(task, Place::device).compile(graph, outputs);
    const Numbers found = numbers_of(pipeline.submit());
    compare(expected, found, agreement);
    if (splits && !is_wide && (!is_simulated || cases == 0)) {
      INFO("split");
      compare(expected, run_on(engine_for(task, Place::split)), agreement);
    }

    // Each choice is another build, so they are tried on a task's first few cases.
    for (const Tuning& tuning : ++cases <= (is_wide        ? 0
                                            : is_simulated ? 1
                                                           : 3)
                                    ? other_tunings(pipeline.report())
                                    : std::vector<Tuning>()) {
      INFO("with ", tuning.choices.begin()->first, " at ", tuning.choices.begin()->second);
      compare(found, run_on(engine_for(task, Place::device, tuning)), Agreement::exact());
    }
  }
  const host::Isa widest = host::best_isa();
  for (const host::Isa isa : {host::Isa::baseline, host::Isa::avx2}) {
    if (isa >= widest || is_simulated) continue;
    INFO("with instruction set ", static_cast<int>(isa));
    host::limit_isa(isa);
    const Numbers found = run_on(host_engine());
    host::limit_isa(widest);
    compare(expected, found, agreement);
  }
}

}  // namespace marey::test
