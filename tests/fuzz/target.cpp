// libFuzzer's way in, for the reader that MAREY_READER names. tests/fuzz/run builds and runs it.
#include <fstream>

#include "io/temporary_folder.hpp"
#include "tests/fuzz/readers.hpp"

namespace {

const marey::test::Reader& chosen_reader() {
  static const auto readers = marey::test::all_readers();
  const char* name = std::getenv("MAREY_READER");
  for (const auto& reader : readers) {
    if (name != nullptr && reader.name == name) return reader;
  }
  for (const auto& reader : readers) std::puts(reader.name.c_str());
  std::exit(name == nullptr ? 0 : 2);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const auto& reader = chosen_reader();
  std::ofstream(reader.name + "/sample", std::ios::binary) << reader.sample;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const marey::io::TemporaryFolder folder;
  static const auto& reader = chosen_reader();
  std::ignore = reader.refusal_of(folder.path(), {bytes, size});
  return 0;
}
