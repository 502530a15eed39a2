// Drawing over the picture, and what the command line makes of it.
#include <opencv2/imgproc.hpp>

#include "tests/cli/workspace.hpp"
#include "tests/viewer/screen.hpp"

namespace marey::test {
namespace {

cv::Point2d place_of_pixel(ViewerWindow& window, double x, double y) {
  return window.point_in("picture input", (x + 0.5) / MovingScene::size.width,
                         (y + 0.5) / MovingScene::size.height);
}

/// Around all pixels of the part.
void drag_around(ViewerWindow& window, cv::Rect part) {
  window.drag(place_of_pixel(window, part.x - 0.5, part.y - 0.5),
              place_of_pixel(window, part.br().x - 0.5, part.br().y - 0.5));
  window.settled();
}

/// Saves, and runs the command that the viewer offers.
void save_and_run(ViewerWindow& window, const Workspace& folder) {
  window.click("Save…");
  window.type("drawn.toml");
  const std::string notice = window.settled()["notice"];
  folder.run(notice.substr(notice.find("marey ")));
}

}  // namespace

TEST_SUITE("viewer") {
  TEST_CASE("a region mask is drawn, undone, and saved for the command line") {
    const Workspace folder;
    ViewerWindow window(folder.path(), "motion in --device none");
    CHECK(window.settled()["layers"]["boxes"] == 1);
    const cv::Rect band(20, 50, 150, 80);
    window.click("tool exclude");
    drag_around(window, band);
    CHECK(window.settled()["layers"]["boxes"] == 0);

    window.click("tool include");
    window.choose("shape", "brush");
    window.set_slider("brush", "200");
    window.drag(place_of_pixel(window, 40, 88), place_of_pixel(window, 140, 88));
    CHECK(window.settled()["layers"]["boxes"] == 1);
    window.press("ctrl+z");
    CHECK(window.settled()["layers"]["boxes"] == 0);

    window.press("ctrl+q");
    CHECK(window.settled()["dialog"] == "Drawings are not saved");
    window.click("Cancel");
    save_and_run(window, folder);
    const cv::Mat mask = cv::imread(folder / "drawn-mask.png", cv::IMREAD_UNCHANGED);
    CHECK(cv::boundingRect(mask == 0) == band);
    CHECK(cv::countNonZero(mask == 0) == band.area());
    CHECK(folder.column("motion/objects.csv", "id").empty());

    window.click("clear mask");
    CHECK(window.settled()["layers"]["boxes"] == 1);
    window.press("ctrl+l");
    window.click("Load");
    CHECK(window.settled()["layers"]["boxes"] == 0);

    // Side A has read the file that is now saved over.
    window.press("k");
    window.click("fold Settings");
    window.drag(place_of_pixel(window, 40, 88), place_of_pixel(window, 140, 88));
    CHECK(window.settled()["a"]["layers"]["boxes"] == 0);
    window.press("ctrl+s");
    window.type("drawn.toml");
    window.press("Return");
    CHECK(window.settled()["dialog"] == "");
    CHECK_FALSE(window.settled().contains("a"));
    CHECK(window.quit() == 0);
  }

  TEST_CASE("points are placed in the first frame, beside those of a file, and are tracked") {
    const Workspace folder;
    folder.write("given.csv", "x,y\n200,40\n180,150\n");
    ViewerWindow window(folder.path(), "track in --points given.csv --device none");
    CHECK(window.settled()["frame"] == 7);
    window.click("tool points");
    CHECK(window.settled()["frame"] == 0);
    for (const cv::Point pixel : {cv::Point(60, 88), {180, 150}}) {
      const cv::Point2d place = place_of_pixel(window, pixel.x, pixel.y);
      window.drag(place, place);
      CHECK(window.settled()["layers"]["trails"] == (pixel.x == 60 ? 3 : 2));
    }
    save_and_run(window, folder);
    CHECK(contents(folder / "given.csv") == "x,y\n200,40\n180,150\n");
    const std::vector<double> xs = folder.column("tracks.csv", "x");
    REQUIRE(xs.size() == 16);
    CHECK(xs[14] == doctest::Approx(200 - 7 * 3).epsilon(0.003));
    CHECK(xs[15] == doctest::Approx(60 + 7 * 6).epsilon(0.007));
  }

  TEST_CASE("a box and scribbles cut an object out, in the window and on the command line") {
    const Workspace folder;
    const cv::Rect left(40, 60, 50, 60), right(140, 60, 50, 60);
    cv::Mat photo(MovingScene::size.height, MovingScene::size.width, CV_8UC3, cv::Scalar(90, 90, 90));
    for (const cv::Rect part : {left, right}) photo(part) = cv::Scalar(230, 230, 230);
    cv::imwrite(folder / "photo.png", photo);
    ViewerWindow window(folder.path(), "segment photo.png --device none");
    const auto is_cut_out = [&](cv::Rect part) {
      return redness(part_of(pixels_of(window, "picture input"), {part.x + 5, part.y + 5, 15, 10},
                             MovingScene::size)) > 40;
    };
    folder.run(window.settled()["command"].get<std::string>() + " && rm mask.png");
    window.click("tool box");
    drag_around(window, {30, 50, 170, 80});
    CHECK_SAYS(window.settled()["command"].get<std::string>(), "--box 30,50,170,80");
    CHECK((is_cut_out(left) && is_cut_out(right)));

    window.press("ctrl+q");
    CHECK(window.settled()["dialog"] == "Drawings are not saved");
    window.click("Cancel");
    window.click("tool background");
    window.drag(place_of_pixel(window, 150, 100), place_of_pixel(window, 180, 100));
    CHECK(window.settled()["error"] == "");
    window.click("tool object");
    window.drag(place_of_pixel(window, 50, 100), place_of_pixel(window, 80, 100));
    CHECK((is_cut_out(left) && !is_cut_out(right)));

    save_and_run(window, folder);
    CHECK_SAYS(contents(folder / "drawn.toml"), "box = \"30,50,170,80\"");
    CHECK(cv::boundingRect(cv::imread(folder / "mask.png", cv::IMREAD_UNCHANGED)) == left);
  }
}

}  // namespace marey::test
