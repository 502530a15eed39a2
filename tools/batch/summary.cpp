#include "tools/batch/summary.hpp"

#include <fmt/format.h>

#include "io/text.hpp"

namespace marey::tools {
namespace {

const char* status_of(const BatchItem& item) {
  return item_status_names.at(static_cast<std::size_t>(item.status));
}

}  // namespace

std::string summary_as_csv(const std::vector<BatchItem>& items) {
  std::set<std::string> figures;
  for (const BatchItem& item : items) {
    for (const auto& figure : item.figures) figures.insert(figure.first);
  }
  std::string text = "name,input,status,frames,seconds,device,message";
  for (const std::string& name : figures) text += "," + io::text_cell(name);
  for (const BatchItem& item : items) {
    text += fmt::format("\n{},{},{},{},{:.3f},{},{}", io::text_cell(item.folder.filename()),
                        io::text_cell(item.input), status_of(item), item.frames, item.seconds,
                        io::text_cell(item.device), io::text_cell(item.message));
    for (const std::string& name : figures)
      text += item.figures.contains(name) ? fmt::format(",{:.9g}", item.figures.at(name)) : ",";
  }
  return text + "\n";
}

std::string summary_as_table(const std::vector<BatchItem>& items) {
  std::size_t width = 4;
  for (const BatchItem& item : items) width = std::max(width, item.folder.filename().string().size());
  std::string text =
      fmt::format("{:{}}  {:10}  {:>8}  {:>8}\n", "name", width, "status", "frames", "seconds");
  for (const BatchItem& item : items) {
    text += fmt::format("{:{}}  {:10}  {:8}  {:8.1f}{}{}\n", item.folder.filename().string(), width,
                        status_of(item), item.frames, item.seconds, item.message.empty() ? "" : "  ",
                        item.message);
  }
  return text;
}

}  // namespace marey::tools
