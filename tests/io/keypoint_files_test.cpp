#include "io/keypoints/keypoint_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/support.hpp"

namespace marey::test {
namespace {

/// A person whose point i lies at (10 i + 5, 20 i).
std::string numbered_points(int count, const char* separator = ",") {
  std::vector<std::string> numbers;
  for (int i = 0; i < count; ++i)
    numbers.insert(numbers.end(), {std::to_string(10 * i + 5), std::to_string(20 * i), "0.5"});
  return fmt::to_string(fmt::join(numbers, separator));
}

std::vector<keypoints::Pose2D> people_in(const std::string& entries) {
  const Folder folder;
  return io::read_openpose_file(folder.write("0.json", R"({"people": [)" + entries + "]}"));
}

std::string person_with(const std::string& numbers) { return R"({"pose_keypoints_2d": [)" + numbers + "]}"; }

float place_of(const keypoints::Pose2D& pose, int keypoint) {
  return pose[keypoint].confidence > 0 ? pose[keypoint].at.y / 20 : -1;
}

std::string deeplabcut_text(const std::vector<std::string>& parts, const std::string& separator = ",") {
  std::string scorer = "scorer", names = "bodyparts", coords = "coords";
  for (const std::string& part : parts) {
    for (const char* coordinate : {"x", "y", "likelihood"}) {
      scorer += separator + "DLC_resnet50";
      names += separator + part;
      coords += separator + coordinate;
    }
  }
  const std::string row = numbered_points(static_cast<int>(parts.size()), separator.c_str());
  return fmt::format("{}\r\n{}\r\n{}\r\n0{}{}\r\n2{}{}\r\n", scorer, names, coords, separator, row, separator,
                     row);
}

}  // namespace

TEST_SUITE("keypoints") {
  using namespace keypoints;

  TEST_CASE("OpenPose's three layouts are told apart by their size") {
    for (const auto& [count, shoulder, ankle, heel, toe] :
         {std::tuple{25, 5, 11, 21, 22}, {17, 5, 16, -1, -1}, {26, 5, 16, 24, 21}}) {
      const Pose2D pose = people_in(person_with(numbered_points(count))).at(0);
      CHECK(place_of(pose, left_shoulder) == shoulder);
      CHECK(place_of(pose, right_ankle) == ankle);
      CHECK(place_of(pose, left_heel) == heel);
      CHECK(place_of(pose, right_toe) == toe);
    }
    const std::string unknown = error_of([] { people_in(person_with(numbered_points(21))); });
    CHECK_SAYS(unknown, "0.json: a person has 63 numbers");
    CHECK_SAYS(unknown, "BODY_25 (75), COCO-17 (51) or Halpe-26 (78)");
  }

  TEST_CASE("JSON may have Python's NaN and empty people, but not damage or other units than pixels") {
    const auto people =
        people_in("{}, " + person_with("") + ", " + person_with(numbered_points(16) + ",NaN,NaN,NaN"));
    REQUIRE(people.size() == 1);
    CHECK(place_of(people[0], left_ankle) == 15);
    CHECK(place_of(people[0], right_ankle) == -1);
    CHECK_SAYS(error_of([] { people_in(R"({"pose_keypoints_2d": [1, 2)"); }), "damaged or cut short");
    std::string shares = "0.5,0.01,1";
    for (int i = 1; i < 17; ++i) shares += fmt::format(",0.5,{},1", 0.05 * i);
    CHECK_SAYS(error_of([&] { people_in(person_with(shares)); }), "not in pixels");
  }

  TEST_CASE("what Marey writes as JSON reads back") {
    const Pose2D pose = people_in(person_with(numbered_points(25))).at(0);
    const Folder folder;
    const auto back = io::read_openpose_file(
        folder.write("7.json", io::openpose_json(std::array{io::NumberedPose{3, pose}})));
    REQUIRE(back.size() == 1);
    CHECK(std::ranges::equal(back[0], pose, {}, &ImagePoint::at, &ImagePoint::at));
    CHECK_SAYS(contents(folder / "7.json"), R"("person_id":[3])");
  }

  TEST_CASE("a folder's files are frames by their last number, and two cameras' are refused") {
    const Folder folder;
    const std::string text = R"({"people": [)" + person_with(numbered_points(25)) + "]}";
    folder.write("cam2_000000000003_keypoints.json", text);
    folder.write("cam2_000000000010_keypoints.json", text);
    folder.write("._cam2_000000000003_keypoints.json", "macOS");
    const auto files = io::open_keypoints(folder.path());
    CHECK(files->frame_count() == 11);
    CHECK(files->read(3).size() == 1);
    CHECK(files->read(4).empty());
    folder.write("cam1_000000000003_keypoints.json", text);
    CHECK_SAYS(error_of([&] { io::open_keypoints(folder.path()); }), "both of frame 3");
    CHECK_SAYS(error_of([] { io::open_keypoints(Folder().path()); }), "no numbered .json files");
  }

  TEST_CASE("DeepLabCut's parts are known under their usual spellings, also from a spreadsheet") {
    const Folder folder;
    for (const std::vector<std::string>& parts :
         {std::vector<std::string>{"tail", "left_shoulder", "right_shoulder", "left_hip", "right_hip",
                                   "left_knee"},
          {"chin", "shoulder2", "shoulder1", "hip2", "hip1", "knee2"},
          {"Neck", "LShoulder", "RShoulder", "Hip_L", "hip right", "LKnee"}}) {
      for (const char* separator : {",", ";"}) {
        const auto files =
            io::open_keypoints(folder.write("a.csv", "\xEF\xBB\xBF" + deeplabcut_text(parts, separator)));
        CHECK(files->frame_count() == 3);
        CHECK(files->read(1).empty());
        const Pose2D pose = files->read(2).at(0);
        CHECK(place_of(pose, right_shoulder) == 2);
        CHECK(place_of(pose, left_knee) == 5);
        CHECK(place_of(pose, right_knee) == -1);
      }
    }
  }

  TEST_CASE("DeepLabCut's files of another animal, of another kind or with a bad row are refused") {
    const Folder folder;
    const auto refusal = [&](const char* name, const std::string& text) {
      return error_of([&] { std::ignore = io::open_keypoints(folder.write(name, text))->read(3); });
    };
    const std::string good = deeplabcut_text({"left_shoulder", "right_shoulder", "left_hip", "right_hip"});
    CHECK_SAYS(refusal("a.csv", deeplabcut_text({"snout", "tail"})), "name them left_shoulder");
    CHECK_SAYS(refusal("a.csv", "frame,x,y\n0,1,2\n"), "not a CSV file of DeepLabCut's");
    CHECK_SAYS(refusal("a.h5", good), "save_as_csv");
    CHECK_SAYS(refusal("a.csv", good + "3,1,2"), "line 6 has 3 cells");
    CHECK_SAYS(refusal("a.csv", good + "2," + numbered_points(4)), "frame 2 comes twice");
  }
}

}  // namespace marey::test
