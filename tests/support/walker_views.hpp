#pragma once

#include "engine/body/tracker.hpp"
#include "engine/demo/stage.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

/// The generated walker's silhouettes at one moment, and an average body standing where it is.
struct WalkerViews {
  explicit WalkerViews(int views, BodyKind kind = BodyKind::capsules)
      : body(body::make_body(kind)), state(body.standing(1.75F)) {
    const demo::Stage stage(views, {200, 150});
    const demo::Figure figure = demo::walker_at(0.3);
    setup.cameras = stage.rig().cameras;
    images = host_engine().allocate<GreySet>(multiview::lay_out(setup.cameras));
    std::fill_n(images.view().data, images.shape.pixels(), 0);
    for (int view = 0; view < views; ++view) stage.render(figure, view, images.view()[view]);
    body::set_root_position(state, figure.joints[body::pelvis_joint]);
    std::ranges::copy(std::array{0.6F, 0.0F, 0.0F, 0.8F}, state.root);
    std::fill_n(state.step, body.model.dof_count, 0.01F);
  }

  body::Body body;
  BodyState state;
  multiview::CameraSetup setup;
  Buffer<GreySet> images;
};

}  // namespace marey::test
