// Seeded: a failure names its seed, and comes again.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <opencv2/imgcodecs.hpp>
#include <random>

#include "engine/multiview/mesh.hpp"
#include "io/export/motion_output.hpp"
#include "io/float_images.hpp"
#include "io/flow_files.hpp"
#include "io/joints_reader.hpp"
#include "io/multiview/hull_files.hpp"
#include "io/rigs/rig_file.hpp"
#include "io/shape_file.hpp"
#include "io/text.hpp"
#include "jobs/request.hpp"
#include "jobs/settings_file.hpp"
#include "marey/features.hpp"
#include "scheduler/profiles.hpp"
#include "tests/fuzz/readers.hpp"
#include "tests/support/number_table.hpp"
#include "tests/support/poses.hpp"
#include "tests/support/support.hpp"
#include "tools/batch/item.hpp"

namespace marey::test {
namespace {

struct Dice : std::mt19937 {
  using std::mt19937::mt19937;

  int below(std::size_t end) { return static_cast<int>((*this)() % end); }
  float between(double least, double most) {
    return static_cast<float>(std::lerp(least, most, below(1 << 20) / 1048576.0));
  }
  std::string among(const std::vector<std::string>& texts) { return texts[below(texts.size())]; }

  std::string text() {
    std::string text;
    for (int i = below(6); i >= 0; --i)
      text += among({"a", "é", " ", ",", ";", "\"", "'", "\\", "=", "-", "@", "7", "{}", "%"});
    return text;
  }
};

void for_each_seed(int seeds, const std::function<void(Dice&, const Folder&)>& check) {
  const Folder folder;
  for (int seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    check(dice, folder);
  }
}

std::string damaged(std::string bytes, Dice& dice) {
  for (int edits = 1 + dice.below(3); edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = dice.below(bytes.size()), length = dice.below(12);
    const std::string other =
        dice.among({"", std::string(1, static_cast<char>(dice())), bytes.substr(dice.below(bytes.size()), 20),
                    dice.among({"nan", "-1", "0", "1e39", "1e999", "99999999999999999999", "\n", "\"", "[",
                                ",", "\t"})});
    dice.below(12) == 0 ? bytes.erase(at) : bytes.replace(at, length * dice.below(2), other);
  }
  return bytes;
}

template <class Number>
Number number_at(const std::string& bytes, std::size_t at) {
  Number number;
  std::memcpy(&number, bytes.substr(at, sizeof number).append(sizeof number, 0).data(), sizeof number);
  return number;
}

}  // namespace

TEST_SUITE("properties") {
  TEST_CASE("a damaged file is read soundly, or refused by its name") {
    for (const Reader& reader : all_readers()) {
      CAPTURE(reader.name);
      REQUIRE(reader.refusal_of(Folder().path(), reader.sample).value_or("") == "");
      int refused = 0;
      for_each_seed(400, [&](Dice& dice, const Folder& folder) {
        const std::string bytes = damaged(reader.sample, dice);
        CAPTURE(bytes);
        CHECK_NOTHROW(refused += reader.refusal_of(folder.path(), bytes) ? 1 : 0);
      });
      CHECK((refused > 0 && refused < 400));
    }
  }

  TEST_CASE("a table gives its numbers in any dialect") {
    for_each_seed(200, [](Dice& dice, const Folder& folder) {
      const std::string separator = dice.among({",", ";", "\t"}), end = dice.among({"\n", "\r\n", "\r"}),
                        quote = dice.among({"", "\""});
      const char point = separator == "," || dice.below(2) == 0 ? '.' : ',';
      std::string text = dice.among({"", "\xEF\xBB\xBF"}) + dice.among({"", "My points" + end + end}) +
                         dice.among({"y", "Y"}) + separator + "label" + separator + dice.among({"x", " X "}) +
                         end;
      std::vector<double> numbers(1 + dice.below(5));
      for (double& number : numbers) {
        std::string cell = fmt::format("{0}{1:.4f}{0}", quote, number = dice.below(4000000) / 16.0 - 1e5);
        std::ranges::replace(cell, '.', point);
        text += fmt::format("1{0}\"a{0}b\"{0}{1}{2}", separator, cell, end);
      }
      std::vector<double> read;
      for (const io::NumberRow& row : read_number_table(folder.write("t.csv", text), {"x", "y"}))
        read.push_back(*row.cells[0]);
      CHECK(read == numbers);
    });
  }

  TEST_CASE("every job's settings read back as they were written") {
    for_each_seed(20 * static_cast<int>(jobs::known_jobs().size()), [](Dice& dice, const Folder& folder) {
      const jobs::JobRequest request{jobs::known_jobs().at(dice.below(jobs::known_jobs().size())).about.name};
      auto [job, shared] = request.prepare();
      const Parameters table = jobs::all_parameters(*job, shared);
      for (const Parameter& row : table) {
        if (row.role != Parameter::Role::setting) continue;
        const double value = dice.below(3) == 0   ? row.min
                             : dice.below(2) == 0 ? row.max
                                                  : dice.between(row.min, row.max);
        const std::array words{dice.among({"true", "false"}), fmt::format("{:.0f}", value),
                               fmt::to_string(value)};
        if (row.may_be_auto) {
          row.assign({dice.among({"auto", words[1]})});
          continue;
        }
        row.assign({row.choices.empty() ? words.at(row.get().index()) : dice.among(row.choices)});
      }
      auto [again, shared_again] =
          jobs::JobRequest{request.job, {}, folder.write("s.toml", jobs::settings_as_toml(table))}.prepare();
      const Parameters read = jobs::all_parameters(*again, shared_again);
      for (std::size_t i = 0; i < table.size(); ++i)
        CHECK_MESSAGE((read[i].get() == table[i].get()), table[i].name);
    });
  }

  TEST_CASE("rigs, shapes and profiles read back") {
    for_each_seed(100, [](Dice& dice, const Folder& folder) {
      const Lens lens{dice.between(50, 9000), dice.between(50, 9000), 320, 240, 0,
                      {dice.between(-1, 1)},  dice.below(2) == 0};
      const Rig rig{
          {"c" + dice.text()},
          {make_camera({640, 480}, lens, {dice.between(-2, 2), 1, 0}, {dice.between(-1e4, 1e4), 0, 1})}};
      const Rig read = read_rig(folder.write("r.toml", io::rig_as_toml(rig)));
      CHECK(read.names == rig.names);
      CHECK((read.cameras[0].fx == rig.cameras[0].fx &&
             read.cameras[0].distortion[0] == rig.cameras[0].distortion[0]));
      for (int i = 0; i < 9; ++i)
        CHECK(std::abs(read.cameras[0].rotation[i] - rig.cameras[0].rotation[i]) < 1e-6);

      const body::Body body = body::make_body(static_cast<BodyKind>(dice.below(io::body_names.size())));
      const BodyState shape = body.standing(dice.between(0.6, 2.5));
      const body::KnownMeasures measures =
          io::read_shape(folder.write("s.toml", io::shape_as_toml(body, shape)), body);
      REQUIRE(measures.size() == body.measures.size());
      for (const auto& [place, metres] : measures)
        CHECK(std::abs(metres - shape.values[pose_slots + place]) < 1e-5);

      const DeviceInfo device{.name = dice.text()};
      const Tuning tuning{
          static_cast<Route>(dice.below(3)), {{dice.text(), dice.text()}}, dice.between(1, 500)};
      io::write_file(tuning_path(device, folder.path()), tuning_text(device, tuning));
      const Tuning found = find_tuning(device, folder.path());
      CHECK((found.route == tuning.route && found.choices == tuning.choices &&
             found.launch_us == tuning.launch_us));
    });
  }

  TEST_CASE("flow and disparity read back at any size") {
    for_each_seed(60, [](Dice& dice, const Folder& folder) {
      const Size size{1 + dice.below(20), 1 + dice.below(20)};
      cv::Mat_<cv::Vec2f> flow(size.height, size.width);
      for (cv::Vec2f& vector : flow) vector = {dice.between(-500, 500), dice.between(-1, 1)};
      const ImageView<const FlowVector> view{reinterpret_cast<FlowVector*>(flow.data), size};
      const auto error_in = [&](const Path& path) {
        io::StoredFlow stored = io::read_flow(path);
        return cv::norm(flow, cv::Mat(stored.size.height, stored.size.width, CV_32FC2, stored.vectors.data()),
                        cv::NORM_INF);
      };
      CHECK(error_in(folder.write("f.flo", io::flow_as_flo(view))) == 0);
      CHECK(error_in(folder.write("f.png", io::flow_as_kitti(view))) <= 0.0079);
      const cv::Mat plane = flow.reshape(1);
      const std::string pfm = io::image_as_pfm({plane.ptr<float>(), {plane.cols, plane.rows}});
      CHECK(cv::norm(io::read_disparity(folder.write("d.pfm", pfm)), plane, cv::NORM_INF) == 0);
    });
  }

  TEST_CASE(
      "poses with any gaps read back from CSV and TRC, and BVH and C3D hold as many frames as they say") {
    for_each_seed(40, [](Dice& dice, const Folder& folder) {
      const body::Body body = body::make_body(static_cast<BodyKind>(dice.below(io::body_names.size())));
      const double rate = dice.between(10, 500);
      auto rows = rows_of(
          1 + dice.below(20), rate, [&](double time_s) { return tumbler_at(body, time_s); },
          dice.below(5000));
      for (body::PoseRow& row : std::span(rows).subspan(1))
        row.state = dice.below(4) == 0 ? std::nullopt : row.state;
      const auto saved = [&](const std::string& name) {
        const auto output = io::open_motion_output(folder / name, body, {.frame_rate = rate});
        output->begin({.up = {0, 1, 0}});
        for (const body::PoseRow& row : rows) output->write(row);
        output->close(), output->publish();
        return folder / name;
      };
      for (const char* name : {"a.csv", "a.trc"}) {
        const auto read = io::read_joints(saved(name));
        REQUIRE(read.size() == rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i) {
          REQUIRE(read[i].joints.has_value() == rows[i].state.has_value());
          CHECK(std::abs(read[i].time_s - rows[i].time_s) < 1e-5);
          if (rows[i].state) CHECK(mm_apart(*read[i].joints, body.joints(*rows[i].state)) < 0.1);
        }
      }
      const std::string bvh = contents(saved("a.bvh")), c3d = contents(saved("a.c3d"));
      const auto lines = io::split_lines(std::string_view(bvh).substr(bvh.find("Frames:")));
      CHECK((io::split_words(lines[0])[1] == std::to_string(rows.size()) && lines.size() == rows.size() + 2));
      const auto word = [&](int place) -> std::size_t {
        return number_at<std::uint16_t>(c3d, 2 * (place - 1));
      };
      CHECK(word(5) - word(4) + 1 == rows.size());
      CHECK((c3d.size() - 512 * (word(9) - 1) - 16 * word(2) * rows.size()) < 512);
    });
  }

  TEST_CASE("meshes, grids and features are as long as their headers say, and end with their last number") {
    for_each_seed(40, [](Dice& dice, const Folder& /*folder*/) {
      const GridCounts counts{1 + dice.below(12), 1 + dice.below(12), 1 + dice.below(12)};
      std::vector<std::uint8_t> grid(counts[0] * counts[1] * counts[2]);
      for (std::uint8_t& voxel : grid) voxel = dice.below(256);
      grid[0] = 255;
      const std::string npy = io::grid_as_npy(grid, counts);
      CHECK_SAYS(npy, fmt::format("'shape': ({})", fmt::join(counts, ", ")));
      CHECK(npy.substr(10 + number_at<std::uint16_t>(npy, 8)) == std::string(grid.begin(), grid.end()));

      const Mesh mesh = multiview::surface_of(grid, counts, {{0, 0, 0}, 1});
      const std::string ply = io::mesh_as_ply(mesh, 2), body = ply.substr(ply.find("end_header\n") + 11);
      CHECK_SAYS(ply, fmt::format("element vertex {}\n", mesh.vertices.size()));
      CHECK(body.size() == 12 * mesh.vertices.size() + 13 * mesh.triangles.size());
      CHECK(number_at<float>(body, 0) == 2 * mesh.vertices[0][0]);
      CHECK(number_at<int>(body, body.size() - 4) == mesh.triangles.back()[2]);

      const Capacity room{1 + dice.below(9)};
      const auto keypoints = host_engine().allocate<Keypoints>(room);
      const auto descriptors = host_engine().allocate<Descriptors>(room);
      Descriptor descriptor;
      for (uchar& bin : descriptor.bins) bin = dice.below(256);
      Keypoints::copy(std::vector(room.capacity, Keypoint{dice.between(0, 16000), 2, 3}), keypoints.view());
      Descriptors::copy(std::vector(room.capacity, descriptor), descriptors.view());
      const std::string text = features_as_colmap(keypoints.view(), descriptors.view());
      const auto words = io::split_words(text);
      REQUIRE(words.size() == 2 + 132 * room.capacity);
      CHECK(std::abs(*io::parse_number(std::string(words[2]), false) - keypoints.view()[0].x - 0.5) < 0.01);
      CHECK(words.back() == std::to_string(descriptor.bins[127]));
    });
  }

  TEST_CASE("a batch's record is refused if a byte or a count in it is no whole number") {
    const Folder folder;
    tools::write_item({.job = "track", .input = "\xE9", .folder = folder.path(), .frames = 77});
    const std::string record = contents(folder / "batch.json");
    for (const std::string number : {"233", "77"}) {
      folder.write("batch.json", std::string(record).insert(record.find(number) + number.size(), "e60"));
      CHECK_SAYS(error_of([&] { tools::read_item(folder.path()); }), "in place of a count");
    }
  }

  TEST_CASE("a batch keeps any name, in its records and as text in its summary") {
    for_each_seed(200, [](Dice& dice, const Folder& folder) {
      const tools::BatchItem item{.job = "track",
                                  .input = dice.text() + dice.among({"", "\xE9"}),
                                  .folder = folder / dice.text(),
                                  .options = {{"input", {dice.text() + "\xFF\n"}}},
                                  .message = dice.text(),
                                  .frames = dice.below(99)};
      tools::write_item(item);
      CHECK(tools::read_item(item.folder)->input == item.input);
      const tools::BatchItem passed = tools::item_of_line(tools::item_as_line(item));
      CHECK(
          (passed.options == item.options && passed.folder == item.folder && passed.message == item.message));

      const std::string csv = tools::summary_as_csv({item});
      const auto cells = io::split_cells(io::split_lines(csv).at(1), ',');
      REQUIRE(cells.size() == 7);
      CHECK(cells[3] == std::to_string(item.frames));
      CHECK(io::text_cell(item.input).find_first_of("=+-@") != 0);
      CHECK(!io::text_cell(item.input).starts_with("\"="));
    });
  }
}

}  // namespace marey::test
