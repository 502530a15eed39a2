#include "engine/io/rigs/opencv_storage.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "engine/io/text.hpp"
#include "engine/io/xml_file.hpp"

namespace marey {
namespace {

void add_matrix(Fields& fields, const Place& place, const std::string& key, const Fields& parts) {
  const Fields::Words* data = parts.find(place, {"data"});
  if (data == nullptr) return;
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

Fields::Words words_of(const cv::FileNode& node) {
  if (node.isString()) return {node.string()};
  if (node.isInt() || node.isReal()) return {fmt::to_string(node.real())};
  Fields::Words words;
  if (!node.isSeq()) return words;
  for (const cv::FileNode& element : node) {
    for (std::string& word : words_of(element)) words.push_back(std::move(word));
  }
  return words;
}

/// Stands in for the file's own header, which ROS leaves out. Its key opens a map that lasts to the end of
/// the text, because OpenCV can loop for ever on what follows the first document.
constexpr std::string_view yaml_header = "%YAML:1.0\n---\nwhole_file: 0\n";

bool has_content(std::string_view line) {
  const std::string_view text = trimmed(line);
  return !text.empty() && !text.starts_with('#') && !text.starts_with('%') && text != "---" &&
         !line.starts_with("...");
}

/// Refuses what would overflow OpenCV's stack or keep it decoding for ever.
std::string safe_yaml(const Path& path) {
  constexpr std::ptrdiff_t most_depth = 500;
  const std::string text = read_text_file(path);
  std::string yaml(yaml_header);
  Place place{path};
  std::ptrdiff_t brackets = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    ++place.line;
    if (has_content(line)) {
      if (line.find("binary") != std::string_view::npos && line.find('!') != std::string_view::npos) {
        throw place.fault("base64 data cannot be read; save the file without FileStorage::BASE64");
      }
      auto blocks = static_cast<std::ptrdiff_t>(line.find_first_not_of(' '));
      for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        if (c == '[' || c == '{') ++brackets;
        if ((c == ']' || c == '}') && brackets > 0) --brackets;
        if ((c == ':' || c == '-') && brackets == 0) ++blocks;
        if (brackets + blocks > most_depth) throw place.fault("it is nested too deeply");
      }
      yaml.append(line.begin(), trimmed(line).end());
    }
    yaml += '\n';
  }
  return yaml;
}

/// OpenCV words it as "(line): cause", and 4.6 puts that in place of the function's name.
Error yaml_error(const Path& path, const cv::Exception& error) {
  for (const std::string& text : {error.func, error.err}) {
    const std::size_t close = text.rfind("): ");
    const std::size_t open = text.rfind('(', close);
    if (close == std::string::npos || open == std::string::npos) continue;
    if (const auto line = parse_number(text.substr(open + 1, close - open - 1), false)) {
      return file_error(path, fmt::format("line {} is not valid OpenCV YAML: {}",
                                          static_cast<int>(*line) - std::ranges::count(yaml_header, '\n'),
                                          text.substr(close + 3)));
    }
  }
  return file_error(path, "this is not valid OpenCV YAML");
}

Fields read_storage_yaml(const Path& path) {
  Fields fields;
  try {
    const cv::FileStorage storage(safe_yaml(path), cv::FileStorage::READ | cv::FileStorage::MEMORY);
    for (const cv::FileNode& node : storage.root()) {
      if (node.isMap()) {
        Fields parts;
        for (const cv::FileNode& part : node) parts.add(part.name(), words_of(part));
        add_matrix(fields, {path}, node.name(), parts);
      } else {
        fields.add(node.name(), words_of(node));
      }
    }
  } catch (const cv::Exception& error) {
    throw yaml_error(path, error);
  } catch (const std::length_error&) {
    // OpenCV works out a negative length for an empty key.
    throw file_error(path, "this is not valid OpenCV YAML: a key is empty");
  }
  return fields;
}

}  // namespace

Fields read_opencv_storage(const Path& path) {
  return ending_of(path) == ".xml" ? read_storage_xml(path) : read_storage_yaml(path);
}

}  // namespace marey
