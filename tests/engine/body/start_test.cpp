// What lets a start recover from a wrong turn.

#include "engine/body/shape_fit.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

TEST_SUITE("body") {
  TEST_CASE("exchanging the legs of any body mirrors them, speeds too, and leaves the rest") {
    for (const BodyKind kind : {BodyKind::capsules, BodyKind::cones, BodyKind::cuboids}) {
      const body::Body body = body::make_body(kind);
      BodyState state = body.standing(1.7F);
      for (int dof = root_dofs; dof < body.model.dof_count; ++dof) {
        state.values[dof] = 0.02F * static_cast<float>(dof);
        state.step[dof] = -state.values[dof];
      }
      const BodyState exchanged = body.with_legs_exchanged(state);
      for (int dof = root_dofs; dof < body.model.dof_count; ++dof)
        CHECK(exchanged.step[dof] == -exchanged.values[dof]);

      const Joints before = body.joints(state);
      const Joints after = body.joints(exchanged);
      for (int joint = 0; joint < 3; ++joint) {
        CHECK(after[body::left_arm + joint] == before[body::left_arm + joint]);
        for (int axis = 0; axis < 3; ++axis) {
          const double mirrored =
              (axis == 1 ? -1 : 1) * static_cast<double>(before[body::right_leg + joint][axis]);
          CHECK(after[body::left_leg + joint][axis] == doctest::Approx(mirrored));
        }
      }
    }
  }

  TEST_CASE("an overstretched hand is held at the usual length, unless the user gave it") {
    const body::Body body = body::make_body(BodyKind::capsules);
    const int reach = static_cast<int>(std::ranges::find(body.measures, "reach", &body::Measure::name) -
                                       body.measures.begin());
    const BodyState usual = body.standing(1.7F);
    BodyState state = usual;
    body::KnownMeasures known;
    state.values[pose_slots + reach] *= 1.1F;
    CHECK_FALSE(body::limit_hand_reach(body, state, known));

    state.values[pose_slots + reach] = 0.5F;
    body::KnownMeasures given{{reach, 0.5F}};
    CHECK_FALSE(body::limit_hand_reach(body, state, given));
    CHECK(body::limit_hand_reach(body, state, known));
    CHECK(std::ranges::equal(state.values, usual.values));
    CHECK(known.at(reach) == usual.values[pose_slots + reach]);
  }
}

}  // namespace marey::test
