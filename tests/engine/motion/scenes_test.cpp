// Kinds of footage that `motion` must get right with its default settings.
#include <opencv2/imgproc.hpp>

#include "tests/cli/workspace.hpp"

namespace marey::test {
namespace {

using Boxes = std::vector<cv::Rect>;

/// The boxes of each frame of a clip.
std::vector<Boxes> boxes_in(const std::function<cv::Mat(int frame)>& frame_at, int frames,
                            MotionPreset preset, const Engine& engine = host_engine()) {
  Graph graph;
  const auto objects =
      add_motion(graph, graph.input<GreyImage>("frame", as_view(frame_at(0)).size), {preset}).objects;
  Pipeline pipeline = engine.compile(graph, {objects});
  std::vector<Boxes> all(frames);
  cv::RNG random(1);
  for (int frame = 0; frame < frames; ++frame) {
    cv::Mat image = frame_at(frame), noise(image.size(), CV_16S);
    random.fill(noise, cv::RNG::NORMAL, 0, 1);
    cv::add(image, noise, image, cv::noArray(), CV_8U);
    const Pending result = pipeline.submit(as_view(image));
    for (const auto& [id, box, dx, dy, frames_missing] : result.get(objects)) {
      if (frames_missing == 0) all[frame].emplace_back(box.x, box.y, box.width, box.height);
    }
  }
  return all;
}

double box_overlap(cv::Rect a, cv::Rect b) {
  return (a & b).area() / static_cast<double>(a.area() + b.area() - (a & b).area());
}

/// From `first` on, each frame has the one object.
void check_one_object(const std::vector<Boxes>& found, const std::function<cv::Rect(int frame)>& place_at,
                      int first = 1) {
  for (int frame = first; frame < std::ssize(found); ++frame) {
    CAPTURE(frame);
    REQUIRE(found[frame].size() == 1);
    CHECK(box_overlap(found[frame][0], place_at(frame)) > 0.7);
  }
}

constexpr std::array both_presets{MotionPreset::fast, MotionPreset::best};

}  // namespace

TEST_SUITE("motion") {
  TEST_CASE("a crossing patch is found from the second frame on, with either preset on either side") {
    const MovingScene scene;
    for (const Engine* engine : both_engines()) {
      for (const MotionPreset preset : both_presets)
        check_one_object(boxes_in([&](int frame) { return scene.frame_at(frame); }, 8, preset, *engine),
                         MovingScene::patch_at);
    }
  }

  TEST_CASE("an object is found before a plain wall, and a plain one whole before texture") {
    const auto place_at = [](int frame) { return cv::Rect(40 + 3 * frame, 60, 90, 100); };
    for (const MotionPreset preset : both_presets) {
      for (const bool is_wall_plain : {true, false}) {
        INFO("preset ", static_cast<int>(preset), ", plain wall ", is_wall_plain);
        const auto frame_at = [&](int frame) {
          cv::Mat image = is_wall_plain ? cv::Mat(240, 320, CV_8U, 160) : texture({320, 240}) * 0.6;
          (is_wall_plain ? texture({90, 100}, 2) : cv::Mat(100, 90, CV_8U, 230))
              .copyTo(image(place_at(frame)));
          return image;
        };
        check_one_object(boxes_in(frame_at, 14, preset), place_at, 3);
      }
    }
  }

  TEST_CASE("an object stays through repeated frames and a short stop, and goes after a long one") {
    const MovingScene scene{{1, 0}};
    const auto moment = [](int frame) { return std::min(frame / 2, 5) + std::clamp(frame - 16, 0, 4); };
    for (const MotionPreset preset : both_presets) {
      auto found = boxes_in([&](int frame) { return scene.frame_at(moment(frame)); }, 60, preset);
      CHECK(found.back().empty());
      found.resize(24);
      check_one_object(
          found, [&](int frame) { return MovingScene::patch_at(moment(frame)); }, 2);
    }
  }

  TEST_CASE("black bars and burnt-in text are no objects, and hide none") {
    const MovingScene scene{{3, 2}};
    for (const MotionPreset preset : both_presets) {
      for (const int kind : {0, 1, 2, 3}) {
        INFO("preset ", static_cast<int>(preset), ", kind ", kind);
        const auto frame_at = [&](int frame) {
          cv::Mat image = scene.frame_at(frame);
          if (kind == 0 || kind == 3) image.rowRange(155, 180) = 0;
          if (kind == 0) image.rowRange(0, 25) = 0;
          if (kind == 1) image.colRange(0, 22) = 0;
          if (kind == 1) image.colRange(218, 240) = 0;
          if (kind == 2)
            cv::putText(image, "ALT 120 m 12:30", {8, 22}, cv::FONT_HERSHEY_SIMPLEX, 0.6, 255, 2,
                        cv::LINE_AA);
          return image;
        };
        check_one_object(boxes_in(frame_at, 20, preset), MovingScene::patch_at, kind == 2 ? 10 : 1);
      }
    }
  }

  TEST_CASE("an object that the camera holds in the middle is no overlay, but a crosshair is") {
    const MovingScene scene{{4, 1}};
    const cv::Rect middle(98, 72, 44, 36);
    const auto world_at = [&](int frame) {
      return scene.world(cv::Rect(10, 10, 240, 180) + scene.pan * frame).clone();
    };
    const auto followed = [&](int frame) {
      cv::Mat image = world_at(frame);
      scene.patch.copyTo(image(middle));
      return image;
    };
    const auto aimed = [&](int frame) {
      cv::Mat image = world_at(frame);
      cv::drawMarker(image, {120, 90}, 255, cv::MARKER_CROSS, 40, 2);
      return image;
    };
    for (const MotionPreset preset : both_presets) {
      check_one_object(boxes_in(followed, 20, preset), [&](int /*frame*/) { return middle; });
      const auto found = boxes_in(aimed, 20, preset);
      CHECK(std::all_of(found.begin() + 10, found.end(), std::mem_fn(&Boxes::empty)));
    }
  }

  TEST_CASE("near scenery that parallax moves is no object") {
    const MovingScene scene{{1, 0}};
    const cv::Mat rocks = texture({400, 45}, 9) * 0.7;
    const auto frame_at = [&](int frame) {
      cv::Mat image = scene.frame_at(frame);
      rocks({5 * frame, 0, 240, 45}).copyTo(image.rowRange(135, 180));
      return image;
    };
    for (const MotionPreset preset : both_presets)
      check_one_object(boxes_in(frame_at, 10, preset), MovingScene::patch_at, 2);
  }

  TEST_CASE("small and slow vehicles are found from the air at 1080p") {
    const cv::Mat ground = texture({2040, 1130}, 3) * 0.6 + 40;
    const auto vehicles_at = [](int frame) {
      Boxes places;
      for (int i = 0; i < 16; ++i) {
        const int length = std::array{16, 32, 48, 96}[i / 4], speed = 1 << i % 4;
        places.emplace_back(300 + 420 * (i % 4) + (speed - 5) * frame, 250 + 210 * (i / 4) - 2 * frame,
                            length, length / 2);
      }
      return places;
    };
    const auto frame_at = [&](int frame) {
      cv::Mat image = ground({5 * frame, 2 * frame, 1920, 1080}).clone();
      for (const cv::Rect& place : vehicles_at(frame)) {
        image(place) = 235;
        image(place)({place.width / 2, 1, place.width / 4, place.height - 2}) = 30;
      }
      return image;
    };
    const auto found = boxes_in(frame_at, 14, MotionPreset::fast);
    int hits = 0, boxes = 0;
    for (int frame = 6; frame < 14; ++frame) {
      boxes += static_cast<int>(found[frame].size());
      for (const cv::Rect& place : vehicles_at(frame))
        hits += std::ranges::any_of(found[frame], [&](cv::Rect box) { return box_overlap(box, place) > 0.3; })
                    ? 1
                    : 0;
    }
    CHECK(hits >= 0.9 * 8 * 16);
    CHECK(boxes - hits <= 8);
  }

  TEST_CASE(
      "an object that fills a small mask is neither a cut nor the camera, and the camera is still measured") {
    const Workspace folder;
    const cv::Rect zone(84, 66, 48, 44);
    cv::Mat allowed = cv::Mat::zeros(180, 240, CV_8U);
    cv::imwrite(folder / "black.png", allowed);
    allowed(zone) = 255;
    cv::imwrite(folder / "zone.png", allowed);
    for (const auto& [job, pan] :
         {std::pair{"background --shadows keep", cv::Point()}, {"motion", {}}, {"motion", {3, -1}}}) {
      const MovingScene scene{pan};
      folder.run("mkdir -p clip");
      for (int frame = 0; frame < 10; ++frame) {
        cv::imwrite(folder / fmt::format("clip/{}.png", frame),
                    frame == 0 ? scene.world({40, 40, 240, 180}) : scene.frame_at(frame));
      }
      for (const std::string& where : {std::string(" --device none"), on_device}) {
        INFO(std::string(job), where, ", pan ", pan.x);
        folder.run(fmt::format("marey {} clip --mask zone.png --save-masks --out o{}", job, where));
        for (int frame = 5; frame < 10; ++frame) {
          const cv::Mat mask =
              cv::imread(folder / fmt::format("o/masks/{:06}.png", frame), cv::IMREAD_GRAYSCALE);
          CHECK(cv::mean(mask(zone & MovingScene::patch_at(frame)))[0] > 200);
        }
        if (pan.x != 0) CHECK(contents(folder / "o/camera.csv").find("fixed") == std::string::npos);
      }
    }
    CHECK_SAYS(shell(folder, "marey motion clip --mask black.png --out o").output, "black.png is all black");
  }

  TEST_CASE("a mask keeps objects out of its black part, and the overlay shows an object's trail") {
    const Workspace folder;
    const MovingScene still{{0, 0}};
    folder.run("mkdir large");
    for (int frame = 0; frame < 12; ++frame) {
      cv::Mat image;
      cv::resize(frame == 0 ? still.world({40, 40, 240, 180}) : still.frame_at(frame), image, {}, 3.4, 3.4);
      cv::imwrite(folder / fmt::format("large/{}.png", frame), image);
    }
    cv::Mat allowed(612, 816, CV_8U, 1);
    allowed.rowRange(0, 301) = 0;
    cv::imwrite(folder / "mask.png", allowed);
    for (const char* job : {"motion", "motion --preset best", "background --shadows keep"}) {
      CAPTURE(job);
      folder.run(fmt::format("marey {} large --mask mask.png --save-masks --out o", job));
      const cv::Mat mask = cv::imread(folder / "o/masks/000009.png", cv::IMREAD_GRAYSCALE);
      CHECK(cv::countNonZero(mask.rowRange(0, 301)) == 0);
      CHECK(cv::mean(mask({330, 308, 130, 45}))[0] > 200);
      CHECK_SAYS(shell(folder, fmt::format("marey {} in --mask mask.png --out o", job)).output,
                 "the mask is 816x612");
    }

    folder.run(
        "marey background large --shadows keep --out o --overlay o.mp4 && ffmpeg -v error -i o.mp4 -update 1 "
        "last.png");
    const cv::Mat shown = cv::imread(folder / "last.png");
    const auto coloured_in = [&](cv::Rect part) {
      std::array<cv::Mat, 3> channels;
      cv::split(shown(part), channels);
      return cv::countNonZero(cv::abs(channels[2] - channels[0]) > 60);
    };
    CHECK(coloured_in({260, 285, 60, 30}) >= 50);
    CHECK(coloured_in({260, 330, 60, 30}) == 0);
  }
}

}  // namespace marey::test
