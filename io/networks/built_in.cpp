#include "io/networks/pose_networks.hpp"

#define EMBED(label, name)                                                                               \
  asm(".section .rodata\n.balign 16\n" #label ": .incbin \"" MAREY_NETWORK_FOLDER "/" name "\"\n" #label \
      "_end:\n.previous");                                                                               \
  extern "C" [[gnu::visibility("hidden")]] const char label[], label##_end[]

EMBED(marey_pose_detector, "pose_detection.tflite");
EMBED(marey_pose_landmarker, "pose_landmark_full.tflite");

namespace marey::io {

std::string_view built_in_detector() { return {marey_pose_detector, marey_pose_detector_end}; }
std::string_view built_in_landmarker() { return {marey_pose_landmarker, marey_pose_landmarker_end}; }

}  // namespace marey::io
