// The parameters of a program's kernels, and whether arguments fit them.
#pragma once

#include <map>
#include <vector>

#include "marey/operation.hpp"
#include "scheduler/opencl/api.hpp"

namespace marey::detail {

struct KernelParameter {
  std::string name;
  std::string type;  ///< As in the source, without qualifiers: "int", "float4*", or a typedef's name.
  bool is_local = false;
  bool is_volatile = false;
};

/// By the kernel's name.
using Signatures = std::map<std::string, std::vector<KernelParameter>>;

/// Of a program that was built from source with -cl-kernel-arg-info. A kernel whose parameters the driver
/// does not report is left out.
Signatures query_signatures(cl::Program program);

/// As one line of text, and back.
std::string format_signatures(const Signatures& signatures);
Signatures parse_signatures(const std::string& line);

/// What the argument is, such as "an integer", if the parameter cannot take it; else nothing.
std::string describe_mismatch(const KernelParameter& parameter, const KernelArgument& argument,
                              bool is_image);

}  // namespace marey::detail
