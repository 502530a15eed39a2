#include "engine/body/smoothing.hpp"

#include "tests/support/poses.hpp"
#include "tests/support/support.hpp"

namespace marey::test {
namespace {

struct Smoothing {
  [[nodiscard]] std::vector<body::PoseRow> smoothed(const std::vector<body::PoseRow>& rows,
                                                    double cutoff_hz) const {
    std::vector<body::PoseRow> result;
    body::PoseSmoother smoother(body, cutoff_hz, [&](const body::PoseRow& row) { result.push_back(row); });
    for (const body::PoseRow& row : rows) smoother.add(row);
    smoother.finish();
    REQUIRE(result.size() == rows.size());
    return result;
  }

  void check_unchanged(const std::vector<body::PoseRow>& rows, double cutoff_hz) const {
    const auto result = smoothed(rows, cutoff_hz);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      CHECK(result[i].frame == rows[i].frame);
      CHECK(result[i].confidence == rows[i].confidence);
      REQUIRE(result[i].state.has_value() == rows[i].state.has_value());
      if (rows[i].state) CHECK(mm_apart(body.joints(*result[i].state), body.joints(*rows[i].state)) < 0.1);
    }
  }

  body::Body body = body::make_body(BodyKind::capsules);
  int knee = body.model.joints[body::segment_of(body::left_side, body::at_knee)].angles[1].value;
};

}  // namespace

TEST_SUITE("export") {
  TEST_CASE_FIXTURE(Smoothing,
                    "smoothing passes slow waves, 0.7 of one at the cutoff and no fast ones, in phase") {
    for (const double rate : {30.0, 120.0}) {
      for (const auto& [hz, gain] : {std::pair{1.0, 1.0}, {5.0, 0.707}, {14.0, 0.0}}) {
        const auto wave = [hz = hz](double time_s) {
          return static_cast<float>(std::sin(2 * std::numbers::pi * hz * time_s));
        };
        const auto rows = rows_of(120, rate, [&](double time_s) {
          BodyState state = body.standing(1.8F);
          state.values[root_position] = wave(time_s);
          state.values[knee] = 1 + wave(time_s);
          state.values[root_turn + 2] = wave(time_s);
          return state;
        });
        const auto result = smoothed(rows, 5);
        for (int i = 30; i < 90; ++i) {
          const BodyState& state = *result[i].state;
          const double wanted = gain * wave(rows[i].time_s);
          CHECK(std::abs(state.values[root_position] - wanted) < 0.01);
          CHECK(std::abs(state.values[knee] - 1 - wanted) < 0.01);
          CHECK(std::abs(rotation_vector(body::segment_frames(body, state)[body::pelvis_segment].turn).z -
                         wanted) < 0.01);
        }
      }
    }
  }

  TEST_CASE_FIXTURE(Smoothing,
                    "steady flight and spin are kept to the ends of every stretch, at uneven times") {
    auto rows = rows_of(90, 60, [&](double time_s) {
      const auto t = static_cast<float>(time_s);
      BodyState state = body.standing(1.8F);
      set_root(state, turn_by(t * Vec3{12, 0, 9}) * turn_by({0, 1, 0}));
      state.values[root_position] = t < 0.5F ? 3 * t : 10 - t;  // The leap falls into a gap.
      state.values[root_position + 2] = 5 * t - 4.9F * t * t;
      state.values[knee] = t;
      return state;
    });
    for (std::size_t i = 0; i < rows.size(); i += 3) {
      for (float& part : rows[i].state->root) part = -part;
    }
    for (const int gap : {0, 30, 32, 35, 39}) rows[gap].state.reset();
    rows.erase(rows.begin() + 60, rows.begin() + 64);
    for (const double cutoff_hz : {1.0, 6.0, 1000.0}) check_unchanged(rows, cutoff_hz);
  }

  TEST_CASE_FIXTURE(Smoothing, "a smoothed joint does not overshoot its limits, and the shape stays") {
    const Dof limits = body.model.dofs[knee];
    const auto rows = rows_of(60, 60, [&](double time_s) {
      BodyState state = body.standing(1.8F);
      state.values[knee] = time_s < 0.5 ? limits.least : limits.most;
      return state;
    });
    const auto result = smoothed(rows, 4);
    CHECK(result[29].state->values[knee] > 1);
    for (const body::PoseRow& row : result) {
      CHECK(row.state->values[knee] == std::clamp(row.state->values[knee], limits.least, limits.most));
      CHECK(std::equal(row.state->values + pose_slots, row.state->values + value_slots,
                       rows[0].state->values + pose_slots));
    }
  }

  TEST_CASE_FIXTURE(Smoothing, "rows are held back for a bounded time, and not at all without a cutoff") {
    const auto rows = rows_of(100, 60, [&](double time_s) { return tumbler_at(body, time_s); });
    for (const auto& [cutoff_hz, max_held] : {std::pair{0, 0}, {6, 10}}) {
      std::int64_t emitted = 0;
      body::PoseSmoother smoother(body, cutoff_hz, [&](const body::PoseRow&) { ++emitted; });
      for (const body::PoseRow& row : rows) {
        smoother.add(row);
        CHECK(row.frame + 1 - emitted <= max_held);
      }
    }
    check_unchanged(rows, 0);
  }
}

}  // namespace marey::test
