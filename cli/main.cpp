#include "cli/program.hpp"
#include "scheduler/opencl/build_helpers.hpp"

int main(int argc, char** argv) {
  using namespace marey::detail;
  if (argc == 2 && std::string_view(argv[1]) == build_helper_option) return run_build_helper();
  std::error_code no_path;
  offer_build_helper(std::filesystem::read_symlink("/proc/self/exe", no_path));
  return marey::cli::marey_main({argv, argv + argc});
}
