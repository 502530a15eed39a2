// Results that are rows of numbers.
#pragma once

#include "jobs/definition.hpp"

namespace marey::jobs {

/// Opens NAME.csv, or the file that `path` names. `add_rows` appends a frame's rows to a string.
template <class AddRows>
auto csv_file(std::string header, AddRows add_rows) {
  return [=](Definition& job, const std::string& name, const std::string& path) -> FrameWriter {
    auto& csv = job.run.files.create(file_or_within(path, name + ".csv"), header);
    return [&csv, add = add_rows, rows = std::string()](const Frame& frame) mutable {
      rows.clear();
      add(frame, rows);
      csv.write(rows);
    };
  };
}

/// The same for many rows a frame. `add_rows` runs for several frames at once, as for `Writer::post`.
template <class AddRows>
auto long_csv_file(std::string header, AddRows add_rows) {
  return [=](Definition& job, const std::string& name, const std::string& path) -> FrameWriter {
    auto& csv = job.run.files.create(file_or_within(path, name + ".csv"), header);
    return [&csv, add_rows, &writer = job.add_writer(csv.path())](const Frame& frame) {
      writer.post(frame, [&csv, add_rows](const Frame& own) {
        std::string rows;
        add_rows(own, rows);
        return [&csv, rows = std::move(rows)] { csv.write(rows); };
      });
    };
  };
}

/// "frame,time_s," with this frame's values.
std::string row_start(const Frame& frame);

/// A row of a CSV file for each frame, and curves in the viewer.
OutputType numbers_type(const std::string& name, const Value<Array<float>>& numbers);

OutputType histogram_type(const Value<Array<int>>& counts);

/// Writes nothing, and has an earlier run's table with this first line removed.
OutputType outdated_table_type(const std::string& header);

/// One file, which `text` gives at the first frame. If it must have an `ending`, a folder gets NAME with
/// that.
OutputType text_type(const std::string& ending, std::function<std::string()> text);

}  // namespace marey::jobs
