#include <opencv2/imgproc.hpp>

#include "marey/segmentation.hpp"
#include "tests/cli/workspace.hpp"

namespace marey::test {
namespace {

double jaccard(const cv::Mat& a, const cv::Mat& b) {
  return cv::countNonZero(a & b) / static_cast<double>(cv::countNonZero(a | b));
}

/// An orange blob with a bay, in front of mottled blue.
struct Blob {
  explicit Blob(int scale = 1)
      : truth(cv::Mat::zeros(180 * scale, 240 * scale, CV_8U)),
        box(55 * scale, 40 * scale, 125 * scale, 105 * scale) {
    cv::ellipse(truth, cv::Point(118, 92) * scale, cv::Size(55, 40) * scale, 20, 0, 360, 255, cv::FILLED);
    cv::circle(truth, cv::Point(165, 80) * scale, 18 * scale, 0, cv::FILLED);
    const cv::Mat mottle = colour_texture({truth.cols, truth.rows}) * 0.25;
    image = mottle + cv::Scalar(130, 70, 20);
    cv::Mat(mottle + cv::Scalar(10, 100, 190)).copyTo(image, truth);
  }

  cv::Mat truth, image;
  cv::Rect box;
};

cv::Mat segmented(const Engine& engine, const cv::Mat& image, cv::Rect box,
                  SegmentMethod method = SegmentMethod::graph_cut) {
  Graph graph;
  const auto mask = add_segmentation(graph, graph.input<ColourImage>("image", {image.cols, image.rows}),
                                     {method, {box.x, box.y, box.width, box.height}});
  const Pending result = engine.compile(graph, {mask}).submit(as_view<Bgr>(image));
  return as_mat(result.get(mask)).clone();
}

cv::Mat grab_cut(const cv::Mat& image, cv::Rect box) {
  cv::Mat labels, background, object;
  cv::theRNG() = cv::RNG(1);
  cv::grabCut(image, labels, box, background, object, 5, cv::GC_INIT_WITH_RECT);
  return (labels & 1) > 0;
}

}  // namespace

TEST_SUITE("segment") {
  TEST_CASE("each method finds a blob from a box, at any size, and the graph cut as GrabCut does") {
    for (const int scale : {1, 4}) {
      const Blob blob(scale);
      for (const Engine* engine : both_engines()) {
        for (const SegmentMethod method :
             {SegmentMethod::graph_cut, SegmentMethod::level_set, SegmentMethod::snake}) {
          INFO("scale ", scale, ", method ", static_cast<int>(method));
          CHECK(jaccard(segmented(*engine, blob.image, blob.box, method), blob.truth) >
                (method == SegmentMethod::snake ? 0.93 : 0.99));
        }
      }
    }
    const Blob blob;
    CHECK(jaccard(segmented(host_engine(), blob.image, blob.box), grab_cut(blob.image, blob.box)) > 0.99);
  }

  TEST_CASE("nothing outside the box is the object's, and any box of any image is taken") {
    const Blob blob(3);
    const cv::Rect half(100, 100, 255, 351);
    cv::Mat mask = segmented(host_engine(), blob.image, half);
    CHECK(cv::countNonZero(mask(half)) > 0.3 * cv::countNonZero(blob.truth(half)));
    mask(half) = 0;
    CHECK(cv::countNonZero(mask) == 0);
    CHECK(jaccard(segmented(host_engine(), blob.image, {{}, blob.image.size()}), blob.truth) > 0.98);
    for (const Size size : awkward_sizes) {
      for (const cv::Rect box : {cv::Rect(0, 0, size.width, size.height), cv::Rect(size.width - 1, 0, 1, 1)})
        CHECK(segmented(host_engine(), colour_texture(size), box).size() ==
              cv::Size(size.width, size.height));
    }
  }

  TEST_CASE("strokes pick one of two like blobs, on black or on a copy of the image") {
    const Workspace folder;
    const Blob blob;
    cv::Mat twins, truth;
    cv::hconcat(blob.image, blob.image, twins);
    cv::hconcat(blob.truth, cv::Mat::zeros(blob.truth.size(), CV_8U), truth);
    cv::imwrite(folder / "twins.png", twins);
    cv::imwrite(folder / "truth.png", truth);
    const auto draw = [&](const char* name, cv::Mat canvas, const cv::Scalar& object,
                          const cv::Scalar& background) {
      cv::line(canvas, {85, 85}, {130, 110}, object, 3);
      cv::polylines(canvas, std::vector<cv::Point>{{10, 15}, {330, 20}, {340, 120}, {20, 165}}, false,
                    background, 3);
      cv::imwrite(folder / name, canvas);
    };
    draw("black.png", cv::Mat::zeros(twins.size(), CV_8UC3), {255, 255, 255}, {255, 0, 0});
    draw("copy.jpg", twins.clone(), {76, 177, 34}, {36, 28, 237});
    for (const std::string options : {"black.png", "copy.jpg", "black.png --method level-set"}) {
      CAPTURE(options);
      folder.run(fmt::format("marey segment twins.png --out m.png --scribbles {}", options));
      CHECK(jaccard(cv::imread(folder / "m.png", cv::IMREAD_GRAYSCALE), truth) > 0.9);
    }
    folder.run("marey segment twins.png --box '55, 40, 125, 105' --out m.png");
    CHECK(jaccard(cv::imread(folder / "m.png", cv::IMREAD_GRAYSCALE), truth) > 0.99);

    draw("grey.png", cv::Mat::zeros(twins.size(), CV_8UC3), {255, 255, 255}, {128, 128, 128});
    folder.write("m.png", "earlier");
    for (const auto& [options, says] :
         {std::pair{"", "needs --box"},
          {"--box 1,2,3", "four whole numbers"},
          {"--box 500,0,9,9", "holds no pixel of the image, which is 480x180"},
          {"--scribbles twins.png", "no stroke marks the object"},
          {"--scribbles black.png --box 300,0,99,99", "no stroke on the object lies in the box"},
          {"--scribbles grey.png", "grey strokes"},
          {"--scribbles in/0.png", "it is 240x180, but the image is 480x180"}}) {
      const Outcome outcome = shell(folder, fmt::format("marey segment twins.png --out m.png {}", options));
      CHECK(outcome.status != 0);
      CHECK_SAYS(outcome.output, says);
    }
    CHECK(contents(folder / "m.png") == "earlier");
  }

  TEST_CASE("on a dark image, short strokes pick one of two bright discs, by each method") {
    const Workspace folder;
    cv::Mat truth = cv::Mat::zeros(200, 300, CV_8U);
    cv::circle(truth, {150, 100}, 45, 255, cv::FILLED);
    for (const cv::Scalar& colour : {cv::Scalar::all(255), cv::Scalar::all(128), cv::Scalar(230, 0, 0)}) {
      cv::Mat image = cv::Mat::zeros(truth.size(), CV_8UC3);
      image.setTo(colour, truth);
      cv::circle(image, {250, 50}, 25, colour, cv::FILLED);
      cv::imwrite(folder / "cells.png", image);
      cv::line(image, {135, 95}, {165, 105}, {0, 255, 0}, 3);
      cv::line(image, {20, 90}, {30, 110}, {0, 0, 255}, 3);
      cv::imwrite(folder / "strokes.png", image);
      for (const std::string method : {"graph-cut", "level-set --smoothness 0.01", "snake"}) {
        INFO(method, ", green ", colour[1]);
        folder.run("marey segment cells.png --scribbles strokes.png --out m.png --method " + method);
        CHECK(jaccard(cv::imread(folder / "m.png", cv::IMREAD_GRAYSCALE), truth) > 0.93);
      }
    }
    CHECK_SAYS(shell(folder, "marey segment cells.png --box 10,150,30,30 --out m.png").output,
               "the mask is empty");
  }
}

TEST_SUITE("segment-data" * doctest::skip(lacks_data())) {
  TEST_CASE("from a box around the truth, real objects come out as well as with GrabCut") {
    double own = 0, peer = 0;
    for (const char* set : {"motion", "tune/motion"}) {
      for (const Path& clip : std::filesystem::directory_iterator(data(set))) {
        for (int frame = 0; frame < 30; frame += 5) {
          const cv::Mat image = cv::imread(clip / fmt::format("frames/{:05}.jpg", frame)),
                        truth = cv::imread(clip / fmt::format("masks/{:05}.png", frame),
                                           cv::IMREAD_GRAYSCALE) > 0;
          const cv::Rect box =
              (cv::boundingRect(truth) - cv::Point(5, 5) + cv::Size(10, 10)) & cv::Rect({}, image.size());
          own += jaccard(segmented(host_engine(), image, box), truth);
          peer += jaccard(grab_cut(image, box), truth);
        }
      }
    }
    CHECK(own >= peer);
  }
}

}  // namespace marey::test
