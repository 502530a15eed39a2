#pragma once

#include "scheduler/runtime/storage.hpp"

namespace marey::detail {

/// A device's scratch images by size, and then in the order of a task's requests. All tasks share them.
using ScratchImages = std::map<std::pair<int, int>, std::vector<cl::Image2D>>;

/// What one task's device body asks for, with arguments bound once for each slot of the storage's rings.
struct Launches {
  Launches(const Machine& machine, const Work& work, const Storage& storage, Step::Call call,
           ScratchImages& images);

  struct Launch {
    cl::Kernel kernel;
    cl::NDRange offset;
    cl::NDRange global;
    cl::NDRange local;
    std::vector<std::pair<cl_uint, int>>
        changing;                                ///< Arguments whose values have a new buffer in every frame.
    std::vector<std::pair<cl_uint, int>> ports;  ///< The arguments that are the task's ports, and which.
    const KernelId* id = nullptr;                ///< Among `kernels`.
    bool takes_image = false;
  };

  std::vector<std::vector<Launch>> by_slot;
  std::map<std::string, std::vector<std::string>> knobs;
  KernelSet kernels;
  bool are_built_in = true;
  std::vector<std::pair<cl::Buffer, std::size_t>> scratch;  ///< With the bytes that were asked for.
};

}  // namespace marey::detail
