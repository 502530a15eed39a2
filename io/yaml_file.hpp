#pragma once

#include <memory>

#include "io/files.hpp"

namespace marey::io {

/// An alias shares its anchor's node.
struct YamlNode {
  enum class Kind { null, scalar, sequence, map };

  Kind kind = Kind::null;
  std::string tag{};
  std::string text{};                                    ///< Of a scalar.
  std::vector<std::shared_ptr<const YamlNode>> items{};  ///< A map's keys and values alternate.
};

/// Reads YAML, or OpenCV's dialect of it. Several documents are joined, as FileStorage::APPEND means them.
/// The depth, and the size with all aliases expanded, are limited, so the tree is safe to walk.
std::shared_ptr<const YamlNode> read_yaml(const Path& path);

}  // namespace marey::io
