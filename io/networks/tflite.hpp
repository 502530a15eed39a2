#pragma once

#include <string_view>

#include "engine/network/model.hpp"

namespace marey::io {

/// The network in the bytes of a .tflite file, which must be aligned to 8. Throws if they are damaged, or
/// hold a layer that BlazePose does not have.
network::Model parse_tflite(std::string_view bytes);

}  // namespace marey::io
