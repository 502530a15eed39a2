#include "engine/ops/binding.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cl_kernels/sources.hpp"
#include "engine/limits.hpp"
#include "marey/images.hpp"

namespace marey {

Program kernel_file(const std::string& name, Macros macros) {
  Program program{name, kernel_source(name), "", true};
  for (const auto& [macro, value] : macros) program.options += fmt::format(" -D{}={}", macro, value);
  return program;
}

std::string with_records(const std::string& source) {
  return kernel_source("records/public.h") + "#line 1 \"source\"\n" + source;
}

int choose_number(DeviceContext& device, const std::string& knob, std::initializer_list<int> values) {
  std::vector<std::string> names;
  for (const int value : values) names.push_back(std::to_string(value));
  return std::stoi(device.choose(knob, names));
}

bool is_lean(DeviceContext& device, const std::string& file) {
  return device.choose(file.substr(0, file.find('.')) + ".registers", {"many", "few"}) == "few";
}

Program kernel_file(DeviceContext& device, const std::string& name, Macros macros) {
  Program program = kernel_file(name, macros);
  if (is_lean(device, name)) program.options += " -DLEAN=1";
  return program;
}

Program with_instructions(DeviceContext& device, Program program) {
  const std::string knob = program.name.substr(0, program.name.find('.')) + ".instructions";
  if (device.choose(knob, {"native", "portable"}) == "native") program.options += " -DNATIVE=1";
  return program;
}

void require_range(const char* task, const char* what, double value, double least, double most) {
  // Options are floats, in which a limit such as 0.01 lies a little outside itself.
  const auto is_limit = [value](double limit) {
    return value == static_cast<float>(limit) && limit != std::floor(limit);
  };
  if ((value >= least && value <= most) || is_limit(least) || is_limit(most)) return;
  throw Error(fmt::format("{}: {} is {}, but must be from {} to {}", task, what, value, least, most));
}

void require_sides(const char* task, Size image, int min_side) {
  require_range(task, "the width", image.width, min_side, max_image_side);
  require_range(task, "the height", image.height, min_side, max_image_side);
}

void require_same_size(const char* task, Size a, Size b) {
  if (a == b) return;
  throw Error(fmt::format("{}: its images are {}x{} and {}x{}, but must be of one size", task, a.width,
                          a.height, b.width, b.height));
}

}  // namespace marey
