#pragma once

namespace marey::cli {

/// Prints the OpenCL devices. With `check`, returns whether all of them passed the known-answer test.
bool print_devices(bool as_json, bool check);

}  // namespace marey::cli
