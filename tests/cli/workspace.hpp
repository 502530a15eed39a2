#pragma once

#include <dlfcn.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>

#include "tests/faults/faults.hpp"
#include "tests/support/moving_scene.hpp"
#include "tests/support/number_table.hpp"

namespace marey::test {

/// Holds in/, eight frames of the moving scene.
struct Workspace : Folder {
  Workspace() {
    const MovingScene scene;
    std::filesystem::create_directory(*this / "in");
    for (int frame = 0; frame < 8; ++frame)
      cv::imwrite(*this / fmt::format("in/{}.png", frame), scene.frame_at(frame));
  }

  void run(const std::string& command) const {
    const Outcome outcome = shell(*this, command);
    INFO(command, ": ", outcome.output);
    REQUIRE(outcome.status == 0);
  }

  [[nodiscard]] std::vector<double> column(const std::string& file, const std::string& name) const {
    std::vector<double> values;
    for (const io::NumberRow& row : read_number_table(*this / file, {name}))
      values.push_back(row.cells[0].value());
    return values;
  }

  [[nodiscard]] nlohmann::json json(const std::string& file) const {
    return nlohmann::json::parse(contents(*this / file));
  }
};

/// The variables under which `marey` meets that fault.
inline std::string with_fault(const std::string& fault) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&marey_inject_fault), &library);
  return fmt::format("ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD='{}' MAREY_FAULT='{}' ",
                     library.dli_fname, fault);
}

inline const std::string on_device = " --placement device --device '" + device_name() + "'";

}  // namespace marey::test
