extern "C" {
#include <libavutil/base64.h>
}

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <set>

#include "io/rigs/formats.hpp"
#include "io/text.hpp"
#include "io/xml_file.hpp"
#include "io/yaml_file.hpp"

namespace marey::io {
namespace {

const YamlNode no_node;

const YamlNode& item_at(const YamlNode& sequence, std::size_t place) {
  return place < sequence.items.size() ? *sequence.items[place] : no_node;
}

const YamlNode& value_under(const YamlNode& map, std::string_view key) {
  for (std::size_t i = 0; i < map.items.size(); i += 2) {
    if (map.items[i]->text == key) return item_at(map, i + 1);
  }
  return no_node;
}

/// Empty if it is damaged. Not through yaml-cpp, whose decoder crashes on bytes beyond ASCII.
std::vector<unsigned char> decode_base64(std::string text) {
  std::erase(text, '\n');
  std::vector<unsigned char> bytes(text.size() + 1);
  bytes.resize(std::max(av_base64_decode(bytes.data(), text.c_str(), static_cast<int>(bytes.size())), 0));
  return bytes;
}

template <class Number>
std::vector<std::string> words_of_bytes(const std::vector<unsigned char>& bytes) {
  std::vector<std::string> words;
  for (std::size_t at = 0; at + sizeof(Number) <= bytes.size(); at += sizeof(Number)) {
    Number number{};
    std::memcpy(&number, &bytes[at], sizeof number);
    words.push_back(fmt::to_string(static_cast<double>(number)));
  }
  return words;
}

std::vector<std::string> decode_numbers(const YamlNode& dtype, const YamlNode& data) {
  static const std::map<std::string, decltype(&words_of_bytes<double>)> decoders{
      {"f8", words_of_bytes<double>},        {"f4", words_of_bytes<float>},
      {"i8", words_of_bytes<std::int64_t>},  {"i4", words_of_bytes<std::int32_t>},
      {"u8", words_of_bytes<std::uint64_t>}, {"u4", words_of_bytes<std::uint32_t>},
      {"i2", words_of_bytes<std::int16_t>},  {"u2", words_of_bytes<std::uint16_t>},
      {"b1", words_of_bytes<std::uint8_t>}};
  const std::string& type = item_at(value_under(dtype, "args"), 0).text;
  const std::string& byte_order = item_at(value_under(dtype, "state"), 1).text;
  if (!decoders.contains(type) || byte_order == ">") return {"NumPy data of type " + byte_order + type};
  const auto bytes = decode_base64(data.text);
  if (bytes.empty()) return {"empty or damaged NumPy data"};
  return decoders.at(type)(bytes);
}

/// Reorders a matrix from column-major (Fortran) order, in which NumPy stores a transposed one.
std::vector<std::string> by_rows(const std::vector<std::string>& by_columns, const YamlNode& shape) {
  const double rows = parse_number(item_at(shape, 0).text, false).value_or(0);
  if (shape.items.size() != 2 || !(rows >= 1 && rows <= static_cast<double>(by_columns.size())))
    return {"a NumPy array in Fortran's order"};
  const auto stride = static_cast<std::size_t>(rows);
  std::vector<std::string> words;
  for (std::size_t row = 0; row < stride; ++row) {
    for (std::size_t i = row; i < by_columns.size(); i += stride) words.push_back(by_columns[i]);
  }
  return words;
}

/// Python's yaml.dump writes NumPy's arrays and numbers as a type, and the bytes in base64.
bool is_numpy(const YamlNode& node) {
  return node.tag.ends_with("core.multiarray._reconstruct") || node.tag.ends_with("core.multiarray.scalar");
}

/// The numbers of a NumPy node, row by row; empty for any other node. An array that does not hold plain
/// numbers gives a description of itself, for the error message.
std::optional<std::vector<std::string>> numpy_numbers(const YamlNode& node) {
  if (!is_numpy(node)) return std::nullopt;
  if (node.tag.ends_with("scalar")) return decode_numbers(item_at(node, 0), item_at(node, 1));
  enum { version, shape, dtype, is_fortran, data };
  const YamlNode& state = value_under(node, "state");
  const auto words = decode_numbers(item_at(state, dtype), item_at(state, data));
  return item_at(state, is_fortran).text == "true" ? by_rows(words, item_at(state, shape)) : words;
}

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
