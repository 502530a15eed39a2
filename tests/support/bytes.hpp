#pragma once

#include <string>

namespace marey::test {

/// As they lie in memory, one after the other.
template <class... Numbers>
std::string packed(const Numbers&... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

}  // namespace marey::test
