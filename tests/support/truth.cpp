#include "tests/support/truth.hpp"

#include <fmt/format.h>

#include <opencv2/features2d.hpp>
#include <opencv2/imgcodecs.hpp>

#include "engine/depth/depth.hpp"
#include "engine/geometry/rig.hpp"
#include "engine/opencv_views.hpp"
#include "io/float_images.hpp"
#include "io/rigs/rig_file.hpp"
#include "io/temporary_folder.hpp"
#include "jobs/runner.hpp"
#include "marey/features.hpp"

namespace marey::test {
namespace {

using PointPairs = std::vector<std::pair<cv::Point2f, cv::Point2f>>;

MatchCounts count_with(const Path& set,
                       const std::function<PointPairs(const cv::Mat&, const cv::Mat&)>& match) {
  const auto image = [&](int number) {
    return cv::imread(set / fmt::format("img{}.png", number), cv::IMREAD_GRAYSCALE);
  };
  MatchCounts counts;
  for (int other = 2; other <= 6; ++other) {
    cv::Matx33d truth;
    std::ifstream file(set / fmt::format("H1to{}p", other));
    for (double& entry : truth.val) file >> entry;
    for (const auto& [from, to] : match(image(1), image(other))) {
      const cv::Vec3d seen = truth * cv::Vec3d(from.x, from.y, 1);
      counts.correct += std::hypot(seen[0] / seen[2] - to.x, seen[1] / seen[2] - to.y) < 3 ? 1 : 0;
      ++counts.all;
    }
  }
  return counts;
}

}  // namespace

MatchCounts count_matches(const Engine& engine, const Path& set, DescriptorKind kind) {
  return count_with(set, [&](const cv::Mat& a, const cv::Mat& b) {
    Graph graph;
    const SiftOptions options{.most = 16384, .descriptor = kind};
    const FeatureValues from = add_features(graph, graph.input<GreyImage>("a", as_view(a).size), options);
    const FeatureValues to = add_features(graph, graph.input<GreyImage>("b", as_view(b).size), options);
    const auto matches = graph.add(MatchDescriptors{}, from.descriptors, to.descriptors);
    const Pending result =
        engine.compile(graph, {from.keypoints, to.keypoints, matches}).submit(as_view(a), as_view(b));
    PointPairs pairs;
    for (const Match& match : result.get(matches)) {
      const Keypoint start = result.get(from.keypoints)[match.from], end = result.get(to.keypoints)[match.to];
      pairs.push_back({{start.x, start.y}, {end.x, end.y}});
    }
    return pairs;
  });
}

MatchCounts count_opencv_matches(const Path& set) {
  return count_with(set, [](const cv::Mat& a, const cv::Mat& b) {
    std::vector<cv::KeyPoint> from, to;
    cv::Mat from_descriptors, to_descriptors;
    cv::SIFT::create()->detectAndCompute(a, {}, from, from_descriptors);
    cv::SIFT::create()->detectAndCompute(b, {}, to, to_descriptors);
    std::vector<std::vector<cv::DMatch>> nearest;
    cv::BFMatcher().knnMatch(from_descriptors, to_descriptors, nearest, 2);
    PointPairs pairs;
    for (const auto& two : nearest) {
      if (two[0].distance < 0.8F * two[1].distance)
        pairs.emplace_back(from[two[0].queryIdx].pt, to[two[0].trainIdx].pt);
    }
    return pairs;
  });
}

double bad_disparities(const Engine& engine, const Path& pair, int max_disparity, double truth_scale) {
  const auto grey = [&](const char* name) { return cv::imread(pair / name, cv::IMREAD_GRAYSCALE); };
  const cv::Mat left = grey("imL.png"), right = grey("imR.png");
  Graph graph;
  const auto first = graph.input<GreyImage>("left", as_view(left).size);
  const auto disparity =
      add_stereo(graph, first, graph.input<GreyImage>("right", first.shape), {.max_disparity = max_disparity})
          .disparity;
  const Pending result = engine.compile(graph, {disparity}).submit(as_view(left), as_view(right));
  const cv::Mat found(left.size(), CV_32F, const_cast<float*>(result.get(disparity).data));
  return 100 * io::disparity_error(found, io::read_disparity(pair / "groundtruth.png", truth_scale),
                                   grey("nonocc.png"))
                   .bad_share;
}

TempleScore score_temple(const jobs::RunOptions& options, const Path& folder) {
  constexpr Vec3 low{-0.023121F, -0.038009F, -0.091940F}, high{0.078626F, 0.121636F, -0.017395F};
  const io::TemporaryFolder scratch;
  const Rig rig = read_rig(folder / "templeR_par.txt");
  const auto depth_of = [&](int view) {
    run_job("depth",
            {{"rig", {folder / "templeR_par.txt"}},
             {"views", {folder}},
             {"reference", {rig.names[view]}},
             {"out", {scratch / "depth.pfm"}}},
            options);
    return io::read_disparity(scratch / "depth.pfm");
  };
  constexpr int middle = 20;
  const cv::Mat depth = depth_of(middle),
                bright = cv::imread(folder / "templeR0021.png", cv::IMREAD_GRAYSCALE) > 50;
  const double confident = cv::countNonZero(depth);
  TempleScore score{0, 1, 1, 1.0 * cv::countNonZero(bright & (depth > 0)) / cv::countNonZero(bright)};
  for (const int view : {middle - 1, middle + 1}) {
    const cv::Mat other = depth_of(view);
    double in_box = 0, compared = 0, right = 0;
    std::vector<cv::Point> pixels;
    cv::findNonZero(depth, pixels);
    for (const cv::Point own : pixels) {
      const Vec3 point = depth::point_at_depth(rig.cameras[middle], own.x, own.y, depth.at<float>(own));
      const auto is_within = [&](int axis) { return low[axis] <= point[axis] && point[axis] <= high[axis]; };
      const bool is_inside = is_within(0) && is_within(1) && is_within(2);
      const Vec3 seen = math::camera_point(&rig.cameras[view], point);
      const math::Pixel pixel = math::pixel_of(&rig.cameras[view], seen);
      const cv::Point at = cv::Point2f(pixel.x, pixel.y);
      const float there = cv::Rect({}, other.size()).contains(at) ? other.at<float>(at) : 0;
      in_box += is_inside ? 1 : 0, compared += there > 0 ? 1 : 0;
      right += is_inside && std::abs(there - seen.z) < 0.001F ? 1 : 0;
    }
    score.in_box = in_box / confident;
    score.right = std::min(score.right, right / compared);
    score.right_of_all = std::min(score.right_of_all, right / confident);
  }
  return score;
}

std::string run_job(const std::string& name, const std::map<std::string, std::vector<std::string>>& given,
                    const jobs::RunOptions& options) {
  struct : jobs::JobListener {
    void say(const std::string& lines) override { said += lines; }
    std::string said;
  } listener;
  const auto job = jobs::find_job(name).make();
  for (const Parameter& parameter : job->parameters()) {
    if (given.contains(parameter.name)) parameter.assign(given.at(parameter.name));
  }
  jobs::execute(*job, options, listener);
  return listener.said;
}

}  // namespace marey::test
