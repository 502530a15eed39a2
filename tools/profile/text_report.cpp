#include "tools/profile/text_report.hpp"

#include <fmt/format.h>

#include "io/text.hpp"

namespace marey::tools {
namespace {

/// The first row is the heading. The first column is aligned left, and the others right.
using Table = std::vector<std::vector<std::string>>;

std::size_t letter_count(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

std::string as_text(const Table& table) {
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], letter_count(row[i]));
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - letter_count(row[i]), ' ');
      text += "  " + (i == 0 ? row[i] + padding : padding + row[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string wrapped(const std::string& paragraph) {
  constexpr std::size_t columns = 100;
  std::string text, line;
  for (const std::string_view word : io::split_words(paragraph)) {
    const bool follows_option = line.ends_with("--config");
    if (!line.empty() && !follows_option && letter_count(line) + word.size() >= columns)
      text += std::exchange(line, "") + '\n';
    line.append(line.empty() ? "" : " ").append(word);
  }
  return text + line + '\n';
}

std::string milliseconds(double ms) { return fmt::format("{:.{}f}", ms, ms < 10 ? 3 : 1); }

std::string name_of_run(const Figures& run) {
  return run["placement"].get<std::string>() + (run["overlap"] == true ? "" : ", no overlap");
}

std::string tasks_text(const Figures& figures) {
  Table table{{"task", "host ms"}};
  std::string legend;
  for (std::size_t site = 1; site < figures["sites"].size(); ++site) {
    const std::string name =
        figures["sites"].size() == 2 ? "device" : fmt::format("device {:c}", 'A' + site - 1);
    table.front().push_back(name + " ms");
    legend += fmt::format("  {} is {}\n", name, figures["sites"][site].get<std::string>());
  }
  table.front().insert(table.front().end(), {"up", "down", "critical path", "as given", "best"});

  for (const Figures& task : figures["tasks"]) {
    auto& row = table.emplace_back(1, task["name"].get<std::string>());
    for (const Figures& time : task.value("times", Figures::array())) {
      row.push_back(
          time.is_null()
              ? "-"
              : fmt::format("{} ±{}", milliseconds(time["median_ms"]),
                            milliseconds((time["p90_ms"].get<double>() - time["p10_ms"].get<double>()) / 2)));
    }
    row.resize(1 + figures["sites"].size());
    for (const char* way : {"upload_bytes", "download_bytes"})
      row.push_back(task.value(way, 0.0) > 0 ? io::bytes_text(task[way]) : "");
    row.insert(row.end(), {fmt::format("{:.1f}%", 100 * task["critical_path_share"].get<double>()),
                           task.value("placed", ""), task.value("best", "")});
  }
  return as_text(table) + legend;
}

std::string runs_text(const Figures& runs) {
  Table table{{"run", "frames/s", "ms a frame", "speed-up", "latency ms", "99th pct", "transfer hidden"}};
  for (const Figures& run : runs) {
    const double frame_ms = run["frame_ms"];
    table.push_back({name_of_run(run), fmt::format("{:.1f}", 1e3 / frame_ms), milliseconds(frame_ms),
                     fmt::format("{:.1f}x", runs[0]["frame_ms"].get<double>() / frame_ms),
                     milliseconds(run["median_latency_ms"]), milliseconds(run["p99_latency_ms"]),
                     run.contains("hidden_transfer_share")
                         ? fmt::format("{:.0f}%", 100 * run["hidden_transfer_share"].get<double>())
                         : "-"});
  }
  return as_text(table);
}

std::string sweep_text(const Figures& sweep) {
  Table table{{sweep[0]["name"].get<std::string>()}};
  for (const Figures& run : sweep[0]["runs"]) table.front().push_back(name_of_run(run));
  for (const Figures& point : sweep) {
    auto& row = table.emplace_back(1, point["value"].get<std::string>());
    for (const std::string& name : std::span(table.front()).subspan(1)) {
      const auto run = std::ranges::find(point["runs"], name, name_of_run);
      row.push_back(run == point["runs"].end() ? "-" : milliseconds((*run)["frame_ms"]));
    }
  }
  return as_text(table);
}

}  // namespace

std::string text_report(const Figures& figures) {
  std::string text;
  for (const char* part : {"finding", "advice", "check"}) text += wrapped(figures["verdict"][part]) + '\n';
  text += tasks_text(figures);
  text += fmt::format("\nThe engine alone, replaying {} frames from memory:\n",
                      figures["replayed_frames"].get<int>());
  text += runs_text(figures["runs"]);
  if (figures.contains("sweep"))
    text += "\nAll of that is at the last value of the sweep. At each, in ms a frame:\n" +
            sweep_text(figures["sweep"]);
  return text;
}

}  // namespace marey::tools
