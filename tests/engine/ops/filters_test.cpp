// Every filter's bodies against each other, and against OpenCV.
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/ximgproc.hpp>

#include "engine/geometry/rig.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

/// A picture in a graph of its own.
template <class Pixel>
struct Subject {
  explicit Subject(Size size) {
    std::vector<cv::Mat> channels;
    for (int c = 0; c < static_cast<int>(sizeof(Pixel)); ++c) channels.push_back(texture(size, c + 1));
    cv::merge(channels, picture);
    image = graph.constant<Image<Pixel>>("image", size, as_view<Pixel>(picture));
  }

  template <class Operation, class... Others>
  cv::Mat through(const Operation& operation, const Others&... others) {
    const auto filtered = add_and_check(graph, operation, image, others...);
    const Pending result = run_once(host_engine(), graph, {filtered});
    return as_mat(result.get(filtered)).clone();
  }

  cv::Mat picture;
  Graph graph;
  Value<Image<Pixel>> image;
};

const std::vector<Size> filter_sizes{{321, 239}, {700, 13}, {13, 300}, {10, 10}, {1, 1}};

template <class Check>
void for_all_subjects(const Check& check) {
  for (const Size size : filter_sizes) {
    INFO(size.width, "x", size.height);
    check(Subject<uchar>(size));
    check(Subject<Bgr>(size));
  }
}

double farthest(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF); }

}  // namespace

TEST_SUITE("filters") {
  TEST_CASE("grey, threshold, histogram and equalisation are OpenCV's") {
    for (const Size size : filter_sizes) {
      Subject<Bgr> colour(size);
      Subject<uchar> grey(size);
      cv::Mat luma, expected;
      cv::cvtColor(colour.picture, luma, cv::COLOR_BGR2GRAY);
      CHECK(farthest(colour.through(ToGrey{}), luma) == 0);
      for (const int level : {0, 127, 255})
        CHECK(farthest(grey.through(Threshold{level}), grey.picture > level) == 0);

      const auto counts = add_and_check(colour.graph, CountLevels<Bgr>{}, colour.image);
      const Pending result = run_once(host_engine(), colour.graph, {counts});
      for (int level = 0; level < grey_levels; ++level)
        CHECK(result.get(counts)[level] == cv::countNonZero(luma == level));

      cv::equalizeHist(grey.picture, expected);
      CHECK(farthest(
                grey.through(Equalise<uchar>{}, add_and_check(grey.graph, CountLevels<uchar>{}, grey.image)),
                expected) <= 1);

      std::vector<cv::Mat> planes;
      cv::cvtColor(colour.picture, expected, cv::COLOR_BGR2YCrCb);
      cv::split(expected, planes);
      cv::equalizeHist(luma, planes[0]);
      cv::merge(planes, expected);
      cv::cvtColor(expected, expected, cv::COLOR_YCrCb2BGR);
      CHECK(farthest(colour.through(Equalise<Bgr>{}, counts), expected) <= 2);
    }
  }

  TEST_CASE("resizing is OpenCV's by areas when shrinking, and its linear one when growing") {
    for_all_subjects([]<class Pixel>(Subject<Pixel> s) {
      for (const double factor : {0.01, 0.37, 0.5, 1.0, 1.6, 3.0}) {
        const Size size{std::max(cvRound(factor * s.picture.cols), 1),
                        std::max(cvRound(factor * s.picture.rows), 1)};
        cv::Mat expected;
        cv::resize(s.picture, expected, {size.width, size.height}, 0, 0,
                   factor < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
        CAPTURE(factor);
        CHECK(farthest(s.through(Resize<Pixel>{size}), expected) <= 1);
      }
    });
  }

  TEST_CASE("undistortion by formula and by table is OpenCV's, for a fisheye too") {
    for_all_subjects([]<class Pixel>(Subject<Pixel> s) {
      const Size size = s.image.shape;
      const double focal = std::max(size.width, size.height);
      for (const bool fisheye : {false, true}) {
        const Lens lens{
            focal, 1.1 * focal, 0.48 * size.width, 0.5 * size.height, 0, {0.2, -0.05, 0.002, 0.001}, fisheye};
        const cv::Matx33d matrix(lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1);
        cv::Mat xs, ys, expected;
        if (fisheye) {
          cv::fisheye::initUndistortRectifyMap(matrix, lens.distortion, cv::Matx33d::eye(), matrix,
                                               s.picture.size(), CV_32F, xs, ys);
        } else {
          cv::initUndistortRectifyMap(matrix, lens.distortion, cv::noArray(), matrix, s.picture.size(),
                                      CV_32F, xs, ys);
        }
        cv::remap(s.picture, expected, xs, ys, cv::INTER_LINEAR);

        // OpenCV rounds positions to a 32nd of a pixel, which shows at the black border.
        const Camera camera = make_camera(size, lens, {}, {});
        const cv::Mat found =
            s.through(Undistort<Pixel>{}, s.graph.template constant<Record<Camera>>("camera", {}, camera));
        CHECK(farthest(found, expected) <= 6);
        CHECK(cv::norm(found, expected, cv::NORM_L1) <=
              3 + 0.3 * static_cast<double>(size.area() * sizeof(Pixel)) + 6 * (size.width + size.height));
        const auto table = undistortion_table(camera);
        CHECK(farthest(s.through(Remap<Pixel>{},
                                 s.graph.template constant<Image<SourcePoint>>(
                                     "table", size, ImageView<const SourcePoint>{table.data(), size})),
                       found) <= 1);
      }
    });
  }

  TEST_CASE("a warp is OpenCV's, forward and inverse, and a singular one is black") {
    const Homography map{{1.05F, 0.1F, -3.3F, -0.08F, 0.95F, 2.6F, 1e-4F, -2e-4F, 1}};
    for_all_subjects([&]<class Pixel>(Subject<Pixel> s) {
      const auto homography = s.graph.template constant<Record<Homography>>("map", {}, map);
      for (const Warp<Pixel> warp : {Warp<Pixel>{}, Warp<Pixel>{{77, 41}, true}}) {
        const cv::Mat found = s.through(warp, homography);
        REQUIRE(as_view<Pixel>(found).size == (warp.is_inverse ? warp.size : s.image.shape));
        cv::Mat expected;
        cv::warpPerspective(s.picture, expected, cv::Matx33f(map.h), found.size(),
                            cv::INTER_LINEAR | (warp.is_inverse ? cv::WARP_INVERSE_MAP : 0));
        CHECK(farthest(found, expected) <= 6);  // As above.
        CHECK(cv::norm(found, expected, cv::NORM_L1) <=
              0.3 * static_cast<double>(found.total() * sizeof(Pixel)) + 6 * (found.rows + found.cols));
      }
      const auto zeros = s.graph.template constant<Record<Homography>>("zeros", {}, Homography{});
      CHECK(cv::norm(s.through(Warp<Pixel>{}, zeros)) == 0);
    });
  }

  TEST_CASE("the Gaussian is OpenCV's") {
    for_all_subjects([]<class Pixel>(Subject<Pixel> s) {
      for (const float sigma : {0.4F, 1.5F, 32.0F}) {
        const cv::Mat found = s.through(GaussianBlur<Pixel>{sigma});
        if (3 * sigma >= static_cast<float>(std::min(s.picture.rows, s.picture.cols)))
          continue;  // It mirrors only once.
        cv::Mat expected;
        s.picture.convertTo(expected, CV_32F);
        const int side = cvRound(6 * sigma + 1) | 1;
        cv::GaussianBlur(expected, expected, {side, side}, sigma);
        expected.convertTo(expected, CV_8U);
        CHECK(farthest(found, expected) <= 1);
      }
    });
  }

  TEST_CASE("the bilateral filter is OpenCV's") {
    for_all_subjects([]<class Pixel>(Subject<Pixel> s) {
      cv::Mat expected;
      cv::bilateralFilter(s.picture, expected, 0, 25, 2);
      CHECK(farthest(s.through(Bilateral<Pixel>{2, 25}), expected) <= 1);
    });
    Subject<Bgr> small({40, 30});
    cv::Mat expected;
    cv::bilateralFilter(small.picture, expected, 0, 60, 16);
    CHECK(farthest(small.through(Bilateral<Bgr>{16, 60}), expected) <= 1);
  }

  TEST_CASE("diffusion is OpenCV's, and smooths noise but not a step") {
    for_all_subjects([]<class Pixel>(Subject<Pixel> s) {
      cv::Mat expected = s.picture.clone();
      if (sizeof(Pixel) == 1) cv::cvtColor(expected, expected, cv::COLOR_GRAY2BGR);

      // One step at a time, since OpenCV leaves the border of later ones undefined.
      for (int step = 0; step < 3; ++step)
        cv::ximgproc::anisotropicDiffusion(expected.clone(), expected, 0.1F, 15.0F / 255, 1);
      if (sizeof(Pixel) == 1) cv::extractChannel(expected, expected, 0);
      CHECK(farthest(s.through(Diffuse<Pixel>{3, 15}), expected) <= 2);
    });

    Subject<uchar> s({64, 64});
    cv::randn(s.picture, 60, 4);
    s.picture.colRange(32, 64) += 100;
    s.image = constant_image(s.graph, s.picture);
    const cv::Mat smooth = s.through(Diffuse<uchar>{});
    CHECK(cv::norm(smooth.colRange(0, 32), cv::Mat(64, 32, CV_8U, 60.0)) < 1.5 * std::sqrt(64 * 32));
    CHECK(cv::mean(smooth.col(32) - smooth.col(31))[0] > 98);
  }

  TEST_CASE("Sobel's gradient is OpenCV's through each kind of memory") {
    for (const Size size : filter_sizes) {
      Subject<uchar> s(size);
      cv::Mat x, y, length;
      cv::Sobel(s.picture, x, CV_32F, 1, 0);
      cv::Sobel(s.picture, y, CV_32F, 0, 1);
      cv::magnitude(x, y, length);
      const auto gradients = add_and_check(s.graph, Sobel{}, s.image);
      const Pending own = run_once(host_engine(), s.graph, {gradients});
      const Gradient last = own.get(gradients)(size.width / 2, size.height / 2);
      CHECK(cv::Point2f(last.x, last.y) == cv::Point2f(x.at<float>(size.height / 2, size.width / 2),
                                                       y.at<float>(size.height / 2, size.width / 2)));
      for (auto [part, expected] : {std::pair{gradient_length, length}, {gradient_x, x}, {gradient_y, y}}) {
        const auto shown = add_and_check(s.graph, ShowGradient{part}, gradients);
        const Pending result = run_once(host_engine(), s.graph, {shown});
        cv::convertScaleAbs(expected, expected);
        CHECK(farthest(as_mat(result.get(shown)), expected) == 0);
      }
    }
  }
}

}  // namespace marey::test
