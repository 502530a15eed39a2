#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "cl_kernels/math/scale_space.h"
#include "engine/ops/image_map.hpp"
#include "marey/registration.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

Value<Descriptors> constant_descriptors(Graph& graph, const cv::Mat& rows, int capacity) {
  return graph.constant<Descriptors>("descriptors", {capacity},
                                     std::span(reinterpret_cast<const Descriptor*>(rows.data), rows.rows));
}

}  // namespace

TEST_SUITE("features") {
  TEST_CASE("SIFT's two bodies agree at every stage") {
    for (const auto& [size, doubles, most] : {std::tuple{Size{27, 25}, false, 5},
                                              {{12, 13}, true, 1},
                                              {{161, 120}, true, 1000},
                                              {{320, 241}, false, 60},
                                              {{700, 12}, true, 100},
                                              {{16, 500}, false, 100}}) {
      CAPTURE(size.width);
      cv::Mat image = texture(size);
      for (const int i : {0, 1})
        cv::circle(image, {8 + 10 * i, 9 + 6 * i}, 3, cv::Scalar(255 * i), cv::FILLED);
      Graph graph;
      const auto space = add_and_check(graph, ops::BuildScaleSpace{doubles}, constant_image(graph, image));
      const auto places = add_and_check(graph, ops::FindKeypoints{{0.005F, 10}, most}, space);
      const auto keypoints = add_and_check(graph, ops::OrientKeypoints{}, space, places);
      add_and_check(graph, ops::DescribeKeypoints{doubles}, space, keypoints);
      const Pending result = run_once(host_engine(), graph, {keypoints});
      if (std::min(size.width, size.height) > 20) CHECK(result.get(keypoints).size() > 1);
    }
  }

  TEST_CASE("a level of the scale space is OpenCV's Gaussian of the image") {
    const cv::Mat image = texture({101, 75});
    Graph graph;
    const auto space = graph.add(ops::BuildScaleSpace{false}, constant_image(graph, image));
    const Pending result = run_once(host_engine(), graph, {space});
    const Octave octave = math::octave_of(space.shape.layout(), 0);
    for (int level = 0; level < octave_levels; ++level) {
      cv::Mat expected;
      image.convertTo(expected, CV_32F, 1.0 / 255);
      cv::GaussianBlur(expected, expected, {}, std::sqrt(std::pow(1.6 * std::exp2(level / 3.0), 2) - 0.25));
      const cv::Mat found(image.size(), CV_32F,
                          const_cast<float*>(result.get(space).data) + math::level_offset(octave, level),
                          octave.pitch * sizeof(float));
      CHECK(cv::norm(found, expected, cv::NORM_INF) < 5e-4);
    }
  }

  TEST_CASE("matching agrees between its bodies, and with OpenCV's brute force") {
    for (const auto& [a_count, b_count] :
         {std::pair{20, 131}, {0, 3}, {3, 0}, {3, 1}, {129, 2}, {700, 2300}}) {
      CAPTURE(a_count);
      cv::Mat a(a_count, descriptor_length, CV_8U), b(b_count, descriptor_length, CV_8U);
      cv::RNG random(a_count + 1);
      for (cv::Mat* rows : {&a, &b}) {
        if (!rows->empty()) random.fill(*rows, cv::RNG::UNIFORM, 0, 256);
      }
      for (int i = 0; i < a_count && b_count > 0; i += 2)
        a.row(i) = b.row(random.uniform(0, b_count)) * 0.7 + a.row(i) * 0.3;
      Graph graph;
      const auto matches =
          add_and_check(graph, MatchDescriptors{}, constant_descriptors(graph, a, a_count + 1),
                        constant_descriptors(graph, b, b_count + 9));
      const Pending result = run_once(host_engine(), graph, {matches});

      std::vector<int> expected, found;
      std::vector<std::vector<cv::DMatch>> ahead;
      std::vector<cv::DMatch> back;
      if (a_count > 0 && b_count > 1)
        cv::BFMatcher().knnMatch(a, b, ahead, 2), cv::BFMatcher().match(b, a, back);
      for (const auto& two : ahead) {
        if (two[0].distance >= 0.8F * two[1].distance) continue;
        for (const int number :
             {two[0].queryIdx, two[0].trainIdx, back[two[0].trainIdx].trainIdx == two[0].queryIdx ? 1 : 0})
          expected.push_back(number);
      }
      for (const Match& match : result.get(matches)) {
        for (const int number : {match.from, match.to, match.is_mutual}) found.push_back(number);
      }
      CHECK(found == expected);
    }
  }

  TEST_CASE("the votes on maps and the tiles' shifts agree between their bodies") {
    for (const auto& [size, hypotheses] : {std::pair{Size{35, 19}, 64}, {{200, 150}, 2048}}) {
      const cv::Mat a = texture(size), b = shifted(a, 0.4, -0.3);
      Graph graph;
      const auto first = constant_image(graph, a), second = constant_image(graph, b);
      const FeatureValues from = add_features(graph, first, {.most = 500}),
                          to = add_features(graph, second, {.most = 500});
      const auto matches = graph.add(MatchDescriptors{}, from.descriptors, to.descriptors);
      for (const int projective : {1, 0}) {
        if (size.height < 20 && projective == 1) continue;  // So few matches make only degenerate samples.
        add_and_check(graph, ops::VoteOnMaps{{100, 75, 0.01F, 9e-4F, projective, 1}, hypotheses}, matches,
                      from.keypoints, to.keypoints);
      }
      const auto identity =
          graph.constant<Record<Homography>>("map", {}, Homography{{1, 0, 0, 0, 1, 0, 0, 0, 1}});
      const auto shifts = add_and_check(graph, ops::MeasureShifts{}, first, second, identity);
      const Pending result = run_once(host_engine(), graph, {shifts});
      CHECK(std::abs(result.get(shifts)(0, 0).dx + 0.4) < 0.1);
      CHECK(std::abs(result.get(shifts)(0, 0).dy - 0.3) < 0.1);
    }
  }
}

}  // namespace marey::test
