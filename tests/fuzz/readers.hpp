// Every reader of our own, with a file that it takes: for the property tests and for libFuzzer.
#pragma once

#include <functional>
#include <optional>

#include "io/files.hpp"

namespace marey::test {

struct Reader {
  std::string name;
  std::vector<Path> files;  ///< In bytes for several, a form feed ends each.
  std::string sample;
  std::function<void(const Path&)> read;  ///< Throws a logic_error if what it has read is not sound.

  /// The message with which the bytes are refused, or nothing. Throws if that does not name their file.
  [[nodiscard]] std::optional<std::string> refusal_of(const Path& folder, std::string_view bytes) const;
};

std::vector<Reader> all_readers();

}  // namespace marey::test
