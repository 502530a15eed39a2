#pragma once

#include <fmt/format.h>

#include "tests/support/support.hpp"

namespace marey::test {

/// Runs a script of the source tree in the Python that has OpenSim and the other readers. It must succeed.
inline void run_reader(const Folder& folder, const std::string& script, const std::string& arguments) {
  const char* python = std::getenv("MAREY_READER_PYTHON");
  const char* source = std::getenv("MAREY_SOURCE");
  REQUIRE_MESSAGE((python != nullptr && source != nullptr && std::filesystem::exists(python)),
                  "the readers are missing; ./run test installs them, and CTest sets MAREY_READER_PYTHON and "
                  "MAREY_SOURCE");
  const Outcome outcome =
      shell(folder, fmt::format("timeout 300 '{}' '{}/{}' {}", python, source, script, arguments));
  REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
}

}  // namespace marey::test
