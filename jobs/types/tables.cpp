#include "jobs/types/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/text.hpp"

namespace marey::jobs {

std::string row_start(const Frame& frame) {
  return fmt::format("{},{:.6f},", frame.images.index, frame.images.time_s);
}

OutputType numbers_type(const std::string& name, const Value<Array<float>>& numbers) {
  constexpr int max_curves = 16;
  OutputType type{.needs = {numbers}};
  std::string header = "frame,time_s";
  for (int i = 0; i < numbers.shape; ++i) {
    const std::string column = numbers.shape == 1 ? name : fmt::format("{}_{}", name, i);
    header += fmt::format(",{}", io::text_cell(column));
    if (numbers.shape <= max_curves) type.curves.push_back({column});
  }
  type.open_file = csv_file(header + "\n", [=](const Frame& frame, std::string& rows) {
    rows += fmt::format("{}{}\n", row_start(frame), fmt::join(frame.get(numbers), ","));
  });
  type.tensors = [=](const Frame& frame) { return NamedTensors{{"", rows_tensor(frame.get(numbers))}}; };
  type.readings = [=](const Frame& frame) {
    return std::vector(frame.get(numbers).begin(), frame.get(numbers).end());
  };
  return type;
}

OutputType histogram_type(const Value<Array<int>>& counts) {
  return {.needs = {counts},
          .open_file = csv_file("frame,time_s,level,count\n", [=](const Frame& frame, std::string& rows) {
            const std::string start = row_start(frame);
            for (int level = 0; level < counts.shape; ++level)
              rows += fmt::format("{}{},{}\n", start, level, frame.get(counts)[level]);
          })};
}

OutputType outdated_table_type(const std::string& header) {
  return {.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    job.run.files.clear_table(path, header);
    return FrameWriter();
  }};
}

OutputType text_type(const std::string& ending, std::function<std::string()> text) {
  return {.open_file = [=](Definition& job, const std::string& name, const std::string& path) {
    auto& file = job.run.files.create(ending.empty() ? Path(path) : file_or_within(path, name + ending));
    return [=, &file, is_written = false](const Frame& /*frame*/) mutable {
      if (!std::exchange(is_written, true)) file.write(text());
    };
  }};
}

}  // namespace marey::jobs
