#include "cl_kernels/sources.hpp"

#include <mutex>
#include <set>
#include <sstream>

namespace marey {
namespace {

void expand(const std::string& path, std::set<std::string>& included, std::string& source) {
  constexpr std::string_view directive = "#include \"";
  const auto mark = [&](int line) { source += "#line " + std::to_string(line) + " \"" + path + "\"\n"; };
  std::istringstream text{std::string(embedded_files().at(path))};
  mark(1);
  int number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    // An .hpp file is for the C++ side of a shared header only.
    if (line.starts_with(directive) && line.ends_with(".h\"")) {
      const std::string header = line.substr(directive.size(), line.size() - directive.size() - 1);
      if (included.insert(header).second) expand(header, included, source);
      mark(number + 1);
    } else {
      source += line == "#pragma once" ? "\n" : line + '\n';
    }
  }
}

}  // namespace

/// A graph asks for each file many times, and the viewer compiles one at every change.
const std::string& kernel_source(const std::string& name) {
  static std::mutex mutex;
  static auto& sources = *new std::map<std::string, std::string>();  // Threads may outlive static objects.
  const std::lock_guard lock(mutex);
  std::string& source = sources[name];
  if (std::set<std::string> included; source.empty()) expand("cl_kernels/" + name, included, source);
  return source;
}

}  // namespace marey
