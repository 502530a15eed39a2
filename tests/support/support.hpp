#pragma once

#include <doctest/doctest.h>

#include <ostream>

#include "io/temporary_folder.hpp"
#include "marey/engine.hpp"

namespace marey::test {

/// The OpenCL device under test: MAREY_TEST_DEVICE, else the best there is. Without one, tests fail.
std::string device_name();
/// On that device, with no fallback to hide a kernel that fails.
EngineOptions on_test_device(Placement placement);
const Engine& device_engine();
const Engine& host_engine();
inline std::array<const Engine*, 2> both_engines() { return {&host_engine(), &device_engine()}; }

/// Under a simulator, MAREY_TEST_MOST_DOP keeps tasks that are wider than it off the device.
std::optional<std::int64_t> max_device_dop();

bool lacks_data();
Path data(const std::string& relative);

class Folder : public io::TemporaryFolder {
 public:
  Path write(const std::string& name, std::string_view bytes) const;  // NOLINT(modernize-use-nodiscard)
};

std::string contents(const Path& path);

/// The message of the Error that `work` throws; empty if it throws none.
std::string error_of(const std::function<void()>& work);

struct Outcome {
  int status;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs a shell command in a folder, with the `marey` that was built with these tests first on the path.
Outcome shell(const Folder& folder, const std::string& command);

}  // namespace marey::test

#define CHECK_SAYS(text, part)                   \
  do {                                           \
    const std::string said = (text);             \
    INFO(said);                                  \
    CHECK(said.find(part) != std::string::npos); \
  } while (false)
