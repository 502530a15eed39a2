#include "scheduler/opencl/signatures.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace marey::detail {
namespace {

/// One of OpenCL C's own scalar or vector types. Of any other, nothing is known.
struct NumberType {
  NumberKind kind = NumberKind::unknown;
  std::size_t bytes = 0;
};

NumberType parse_number_type(std::string name) {
  using enum NumberKind;
  static const std::map<std::string, NumberType> scalars{
      {"char", {integer, 1}},   {"uchar", {integer, 1}},  {"short", {integer, 2}}, {"ushort", {integer, 2}},
      {"int", {integer, 4}},    {"uint", {integer, 4}},   {"long", {integer, 8}},  {"ulong", {integer, 8}},
      {"float", {floating, 4}}, {"double", {floating, 8}}};
  // A vector of three takes the room of four.
  static const std::map<std::string, std::size_t> widths{{"", 1},  {"2", 2}, {"3", 4},
                                                         {"4", 4}, {"8", 8}, {"16", 16}};
  if (name.ends_with('*')) name.pop_back();
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto scalar = scalars.find(name.substr(0, digits));
  const auto width = widths.find(name.substr(digits));
  if (scalar == scalars.end() || width == widths.end()) return {};
  return {scalar->second.kind, scalar->second.bytes * width->second};
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelParameter, name, type, is_local, is_volatile)

Signatures query_signatures(cl::Program program) {
  std::vector<cl::Kernel> kernels;
  program.createKernels(&kernels);
  Signatures signatures;
  for (const cl::Kernel& kernel : kernels) {
    std::vector<KernelParameter> parameters;
    try {
      for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
        parameters.push_back(
            {kernel.getArgInfo<CL_KERNEL_ARG_NAME>(i), kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i),
             kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(i) == CL_KERNEL_ARG_ADDRESS_LOCAL,
             (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(i) & CL_KERNEL_ARG_TYPE_VOLATILE) != 0});
      }
    } catch (const cl::Error& error) {
      if (error.err() == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) continue;
      throw;
    }
    signatures[kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()] = std::move(parameters);
  }
  return signatures;
}

std::string format_signatures(const Signatures& signatures) { return nlohmann::json(signatures).dump(); }

Signatures parse_signatures(const std::string& line) { return nlohmann::json::parse(line).get<Signatures>(); }

std::string describe_mismatch(const KernelParameter& parameter, const KernelArgument& argument,
                              bool is_image) {
  if (parameter.is_local) return "no local memory: declare that inside the kernel";
  const bool takes_image = parameter.type.starts_with("image") && parameter.type.ends_with("_t");
  const bool takes_buffer = parameter.type.ends_with('*');
  if (is_image) return takes_image ? "" : "an image";
  if (argument.is_memory && !takes_buffer) return "a buffer";
  if (!argument.is_memory && (takes_buffer || takes_image)) return "a plain value";

  const NumberType wanted = parse_number_type(parameter.type);
  const bool are_both_known = wanted.kind != NumberKind::unknown && argument.numbers != NumberKind::unknown;
  const bool is_other_kind = are_both_known && wanted.kind != argument.numbers;
  const bool is_float = argument.numbers == NumberKind::floating;
  if (argument.is_memory) {
    // OpenCL's atomics take volatile integers, so kernels update floats through those.
    if (!is_other_kind || (is_float && parameter.is_volatile)) return "";
    return is_float ? "a buffer of floats" : "a buffer of integers";
  }
  if (is_other_kind) return is_float ? "a float" : "an integer";
  if (wanted.bytes != 0 && wanted.bytes != argument.bytes)
    return fmt::format("a value of {} bytes, not {}", argument.bytes, wanted.bytes);
  return "";
}

}  // namespace marey::detail
