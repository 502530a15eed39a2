#include "io/rigs/opencv_storage.hpp"

#include <fmt/format.h>

#include <set>

#include "io/rigs/numpy_yaml.hpp"
#include "io/text.hpp"
#include "io/xml_file.hpp"

namespace marey::io {
namespace {

/// A placeholder for a binary value.
constexpr auto base64_word = "base64 data";

void add_matrix(Fields& fields, const FileLocation& place, const std::string& key, const Fields& parts) {
  const Fields::Words* data = parts.find(place, {"data"});
  if (data == nullptr) return;
  if (*data == Fields::Words{base64_word})
    throw place.fault(key + ": base64 data cannot be read; save the file without FileStorage::BASE64");
  const auto rows = parts.numbers(place, {"rows"});
  const auto columns = parts.numbers(place, {"cols"});
  const bool has_channels = parts.text(place, {"dt"}).size() > 1;
  if (rows.size() == 1 && columns.size() == 1 && !has_channels &&
      rows[0] * columns[0] != static_cast<double>(data->size())) {
    throw place.fault(fmt::format("{} is {}x{}, but has {} numbers", key, rows[0], columns[0], data->size()));
  }
  fields.add(key, *data);
}

Fields::Words words_of(pugi::xml_node element) {
  Fields::Words words;
  for (const pugi::xml_node child : element.children()) {
    for (const std::string_view word : split_words(child.text().get())) words.emplace_back(word);
  }
  return words;
}

/// Not through cv::FileStorage, which crashes on XML that is cut short.
Fields read_storage_xml(const Path& path) {
  const pugi::xml_document document = read_xml(path);
  const pugi::xml_node root = child_named(document, "opencv_storage");
  if (!root) throw file_error(path, "this is not OpenCV's XML, since it has no <opencv_storage>");
  Fields fields;
  for (const pugi::xml_node element : root.children()) {
    if (child_named(element, "data")) {
      Fields parts;
      for (const pugi::xml_node part : element.children()) parts.add(part.name(), words_of(part));
      add_matrix(fields, {path}, element.name(), parts);
    } else {
      fields.add(element.name(), words_of(element));
    }
  }
  return fields;
}

Fields::Words words_of(const YamlNode& node) {
  if (auto numbers = numpy_numbers(node)) return *std::move(numbers);
  if (node.text.starts_with("0x") && node.tag == "?") {  // An integer in hexadecimal, without quotes.
    char* end = nullptr;
    const auto number = std::strtoull(node.text.c_str(), &end, 16);
    if (*end == 0) return {std::to_string(number)};
  }
  if (node.kind == YamlNode::Kind::scalar) return {node.tag.ends_with("binary") ? base64_word : node.text};
  Fields::Words words;
  if (node.kind != YamlNode::Kind::sequence) return words;
  for (const auto& item : node.items) std::ranges::move(words_of(*item), std::back_inserter(words));
  return words;
}

/// The keys and values of a map, with those that it merges in by "<<", or of Python's OrderedDict.
std::vector<std::pair<std::string, const YamlNode*>> entries_of(const YamlNode& node) {
  std::vector<std::pair<std::string, const YamlNode*>> entries;
  if (node.tag.ends_with("collections.OrderedDict") && node.items.size() == 1) {
    for (const auto& pair : node.items[0]->items) {
      if (pair->items.size() == 2) entries.emplace_back(pair->items[0]->text, pair->items[1].get());
    }
  }
  if (node.kind != YamlNode::Kind::map) return entries;
  std::set<std::string> keys;
  const YamlNode* merged = nullptr;
  for (std::size_t i = 0; i + 1 < node.items.size(); i += 2) {
    const std::string& key = *keys.insert(node.items[i]->text).first;
    if (key == "<<") merged = node.items[i + 1].get();
    if (key != "<<") entries.emplace_back(key, node.items[i + 1].get());
  }
  if (merged == nullptr) return entries;
  for (const auto& entry : entries_of(*merged)) {
    if (!keys.contains(entry.first)) entries.push_back(entry);
  }
  return entries;
}

Fields fields_of(const FileLocation& place, const YamlNode& map, bool is_top_level) {
  Fields fields;
  for (const auto& [key, node] : entries_of(map)) {
    if (node->kind == YamlNode::Kind::null) continue;
    if (!is_top_level || is_numpy(*node) || entries_of(*node).empty()) {
      fields.add(key, words_of(*node));
      continue;
    }
    Fields parts = fields_of(place, *node, false);
    add_matrix(fields, place, key, parts);
    fields.add_group(key, std::move(parts));
  }
  return fields;
}

Fields read_storage_yaml(const Path& path) {
  const auto root = read_yaml(path);
  if (entries_of(*root).empty())
    throw file_error(path, "this is no calibration: it has no 'key: value' lines");
  return fields_of({path}, *root, true);
}

}  // namespace

Fields read_opencv_storage(const Path& path) {
  return ending_of(path) == ".xml" ? read_storage_xml(path) : read_storage_yaml(path);
}

}  // namespace marey::io
