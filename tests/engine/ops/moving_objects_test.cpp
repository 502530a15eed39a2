#include "engine/ops/moving_objects.hpp"

#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

/// The camera pans between black bars, a patch crosses the other way, and a mark stays put in the frame.
cv::Mat barred_frame(Size size, int frame) {
  cv::Mat image = shifted(texture(size), -2.3 * frame, 0.4 * frame);
  image(cv::Rect(size.width / 3 + 3 * frame, size.height / 3, 14, 12) & cv::Rect({}, image.size())) = 250;
  image(cv::Rect(4, size.height / 2, 2, 9) & cv::Rect({}, image.size())) = 255;
  image.rowRange(0, size.height / 10) = 0;
  image.rowRange(size.height - size.height / 10, size.height) = 0;
  return image;
}

/// Each cell's flow is the camera's, but for the middle and the bottom.
Value<FlowField> layered_flow(Graph& graph, FieldShape shape) {
  std::vector<float> numbers(2 * shape.plane());
  const FlowField::View field{numbers.data(), shape.layout()};
  const auto [width, height] = shape.size();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const float own = 4 * y > 3 * height ? 3.1F : std::abs(2 * x - width) < width / 3 ? -5.3F : 0;
      field.row(0, y)[x] =
          (2.3F + own + 0.003F * static_cast<float>(x)) / static_cast<float>(1 << shape.level);
      field.row(1, y)[x] = (-0.4F + 0.002F * static_cast<float>(y)) / static_cast<float>(1 << shape.level);
    }
  }
  return graph.constant<FlowField>("flow", shape, FlowField::ConstView(field));
}

}  // namespace

TEST_SUITE("motion-ops") {
  TEST_CASE("the steps that weigh motion agree, from the first frame on") {
    for (const auto& [size, level] :
         {std::pair{Size{33, 7}, 0}, {{161, 119}, 0}, {{320, 240}, 2}, {{16, 300}, 1}, {{1, 1}, 0}}) {
      Graph graph;
      const MotionRules rules{level, 0, 4, 1.25F};
      const Size cells = PyramidShape{size}.size_at(level);
      const auto field = layered_flow(graph, {size, level + 1});
      const auto allowed = constant_image(graph, texture(cells, 5, 4) > 80);
      const auto last_mask = graph.add(PackMask{170}, constant_image(graph, texture(cells, 6, 3)));
      auto keys = graph.state<Record<KeyFrames>>("keys");
      auto images = graph.state<GreyImage>("images", ops::key_frames_shape(size, 0));
      auto evidence = graph.state<GreyImage>("evidence", cells),
           overlays = graph.state<GreyImage>("overlays", cells);
      auto previous = graph.state<Pyramid>("previous", {size, 4});
      for (int frame = 0; frame < 8; ++frame) {
        const auto add = [&](const auto&... arguments) {
          return frame < 2 || frame == 6 ? add_and_check(graph, arguments...) : graph.add(arguments...);
        };
        const auto current = graph.add(BuildPyramid{4}, constant_image(graph, barred_frame(size, frame)));
        const auto camera = graph.constant<Record<CameraMotion>>(
            "camera", {},
            CameraMotion{
                {{1, 0, -2.3F, 0, 1, 0.4F, 0, 0, 1}}, 1, 9, frame == 0 ? camera_unknown : camera_ok});
        std::tie(keys, images) = add(ops::KeepKeyFrames{}, current, camera, keys, images);
        keys = frozen(graph, keys);
        const auto changes = frozen(graph, add(ops::FindFineChanges{rules}, previous, current, camera,
                                               last_mask, keys, images, overlays));
        const auto survey = frozen(graph, add(ops::SurveyMotion{level}, previous, current, camera, last_mask,
                                              field, changes, allowed));
        const auto weighed = add(ops::WeighMotion{rules}, previous, current, camera, last_mask, field,
                                 changes, allowed, survey, keys, evidence, overlays);
        evidence = frozen(graph, std::get<0>(weighed));
        overlays = frozen(graph, std::get<1>(weighed));
        previous = current;
      }
    }
  }
}

}  // namespace marey::test
