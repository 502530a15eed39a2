// Most telling under the asan preset.
#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>

#include "io/flow_files.hpp"
#include "io/scene_files.hpp"
#include "jobs/request.hpp"
#include "jobs/run.hpp"
#include "jobs/runner.hpp"
#include "tests/support/layered_scene.hpp"
#include "tests/support/moving_scene.hpp"

namespace marey::test {
namespace {

using Words = std::map<std::string, std::vector<std::string>>;

/// Runs the job once for each end of each setting's range and for each choice, but for those in `except`.
/// Those in `may_refuse` may leave it nothing to find.
void run_at_both_ends(const std::string& name, const Words& files, const Path& result,
                      const std::set<std::string>& except = {},
                      const std::set<std::string>& may_refuse = {}) {
  const MakeJob make = jobs::find_job(name).make;
  const auto listed = make();
  for (const Parameter& varied : listed->parameters()) {
    if (varied.role != Parameter::Role::setting || except.contains(varied.name)) continue;
    const auto ends = varied.min < varied.max
                          ? std::vector{fmt::format("{}", varied.min), fmt::format("{}", varied.max)}
                      : varied.choices.empty() ? std::vector<std::string>{"true"}
                                               : varied.choices;
    for (const std::string& end : ends) {
      INFO(listed->about().name, " with ", varied.name, " ", end);
      const auto job = make();
      for (const Parameter& parameter : job->parameters()) {
        if (files.contains(parameter.name)) parameter.assign(files.at(parameter.name));
        if (parameter.name == varied.name) parameter.assign({end});
      }
      std::filesystem::remove(result);
      jobs::JobListener silent;
      const std::string error = error_of([&] { jobs::execute(*job, {.devices = {"none"}}, silent); });
      if (may_refuse.contains(varied.name) && !error.empty()) continue;
      CHECK(error == "");
      if (result.extension() == ".pfm") {
        CHECK(cv::checkRange(cv::imread(result, cv::IMREAD_UNCHANGED)));
        continue;
      }
      if (result.extension() == ".flo") {
        CHECK(std::isfinite(io::read_flow(result).view()(60, 90).u));
        continue;
      }
      const std::string written = contents(result);
      CHECK(written.ends_with('\n'));
      CHECK(written.find("nan") == std::string::npos);
    }
  }
}

}  // namespace

TEST_SUITE("cli") {
  TEST_CASE("every setting of the motion jobs runs at both ends of its range") {
    const Folder folder;
    const MovingScene scene;
    for (int frame = 0; frame < 3; ++frame)
      cv::imwrite(folder / fmt::format("{}.png", frame), scene.frame_at(frame));
    run_at_both_ends("corners", {{"image", {folder / "0.png"}}, {"out", {folder / "c.csv"}}},
                     folder / "c.csv");
    run_at_both_ends("track", {{"input", {folder.path()}}, {"out", {folder / "t.csv"}}}, folder / "t.csv");
    run_at_both_ends("motion", {{"input", {folder.path()}}, {"out", {folder / "m"}}},
                     folder / "m/camera.csv");
    run_at_both_ends("background", {{"input", {folder.path()}}, {"out", {folder / "b"}}},
                     folder / "b/objects.csv");
    for (const char* method : {"dis", "lk", "hs"}) {
      run_at_both_ends("flow",
                       {{"input", {folder / "0.png", folder / "1.png"}},
                        {"out", {folder / "f.flo"}},
                        {"method", {method}}},
                       folder / "f.flo", {"method"});
    }
  }

  TEST_CASE("every setting of the feature and depth jobs runs at both ends of its range") {
    const Folder folder;
    LayeredScene::write(folder, {120, 90});
    const std::string first = folder / "v0.png", second = folder / "moved.png";
    cv::imwrite(second, shifted(cv::imread(first, cv::IMREAD_GRAYSCALE), -4, 0));
    run_at_both_ends("features", {{"image", {first}}, {"out", {folder / "f.txt"}}}, folder / "f.txt");
    run_at_both_ends("register", {{"a", {first}}, {"b", {second}}, {"out", {folder / "r.json"}}},
                     folder / "r.json", {}, {"contrast", "inlier-distance"});
    run_at_both_ends("stereo", {{"left", {first}}, {"right", {second}}, {"out", {folder / "s.pfm"}}},
                     folder / "s.pfm", {}, {"max-disparity", "min-disparity", "min-confirmed"});
    run_at_both_ends(
        "depth",
        {{"rig", {folder / "rig.toml"}}, {"views", {folder / "v?.png"}}, {"out", {folder / "d.pfm"}}},
        folder / "d.pfm", {}, {"near", "far", "min-confidence", "planes"});
  }

  TEST_CASE("every setting of the body and hull jobs runs at both ends of its range") {
    const Folder folder;
    const io::SceneFiles scene = io::write_scene(folder.path(), demo::Stage(3, {160, 120}), 1);
    // A wrong unit, up direction or height is rightly refused.
    run_at_both_ends("body",
                     {{"rig", {scene.rig}}, {"silhouettes", scene.silhouettes}, {"out", {folder / "b.csv"}}},
                     folder / "b.csv", {"unit", "up", "height"});
    run_at_both_ends("hull",
                     {{"rig", {scene.rig}},
                      {"silhouettes", scene.silhouettes},
                      {"out", {folder / "h"}},
                      {"save-grid", {"true"}}},
                     folder / "h/grids.csv", {}, {"unit"});
  }
}

}  // namespace marey::test
