#pragma once

#include <doctest/doctest.h>

#include <ostream>

#include "engine/io/files.hpp"
#include "scheduler/engine.hpp"

namespace marey::test {

/// The OpenCL device under test: MAREY_TEST_DEVICE, else the best there is. Without one, tests fail.
std::string device_name();
const Engine& device_engine();
const Engine& host_engine();
inline std::array<const Engine*, 2> both_engines() { return {&host_engine(), &device_engine()}; }

bool lacks_data();
Path data(const std::string& relative);

/// An empty folder that lasts as long as the object.
class Folder {
 public:
  Folder();
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  Path operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] const Path& path() const { return path_; }
  Path write(const std::string& name, std::string_view bytes) const;  // NOLINT(modernize-use-nodiscard)

 private:
  Path path_;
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
