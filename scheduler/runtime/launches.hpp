#pragma once

#include "scheduler/runtime/storage.hpp"

namespace marey::detail {

/// What one task's device body asks for, with arguments bound once for each place in the storage's rings.
struct Launches {
  Launches(const Machine& machine, const Work& work, const Storage& storage, Step::Call call);

  struct Launch {
    cl::Kernel kernel;
    cl::NDRange offset;
    cl::NDRange global;
    cl::NDRange local;
    std::vector<std::pair<cl_uint, int>>
        changing;  ///< Arguments whose values have a new buffer in every frame.
  };

  std::vector<std::vector<Launch>> by_place;
  std::vector<cl::Memory> scratch;
  std::size_t scratch_bytes = 0;
  std::map<std::string, std::vector<std::string>> knobs;
};

}  // namespace marey::detail
