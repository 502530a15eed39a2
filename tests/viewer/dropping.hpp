#pragma once

#include "tests/viewer/desktop.hpp"

namespace marey::test {

/// As a file manager would, onto the one window of the desktop.
void drop_files(const Desktop& desktop, const std::vector<Path>& files);

}  // namespace marey::test
