#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>

#include "io/files.hpp"

namespace marey::io {

inline pugi::xml_document read_xml(const Path& path) {
  const std::string text = read_text_file(path);
  pugi::xml_document document;
  const auto result = document.load_string(text.c_str());
  if (!result) {
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, result.offset), '\n');
    throw file_error(path, fmt::format("line {} is not valid XML: {}", line, result.description()));
  }
  return document;
}

/// The first child with this lower-case name in any letter case, or an empty node.
inline pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return lower_case(child.name()) == name; });
}

}  // namespace marey::io
