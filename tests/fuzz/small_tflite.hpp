#pragma once

#include <string>

namespace marey::test {

/// A .tflite file with random weights, which has every layer that Marey runs, on an image of 16x16 pixels.
/// `last_code` replaces the code of its last layer, LOGISTIC.
std::string small_tflite(int last_code = 14);

}  // namespace marey::test
