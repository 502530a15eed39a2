// What Marey refuses at once. All lie well above real use.
#pragma once

namespace marey {

inline constexpr int max_image_side = 16384;
inline constexpr int max_points = 65536;
inline constexpr int max_features = 1 << 22;
inline constexpr int max_matched_features = 1 << 18;
inline constexpr int max_first_octave_pixels = 200'000'000;
inline constexpr int max_volume_levels = 1024;
inline constexpr int max_sweep_views = 16;
inline constexpr int max_views = 32;
inline constexpr int max_people = 16;  ///< At one time.
inline constexpr int max_numbered_people = 99;
inline constexpr int max_rig_cameras = 4096;
inline constexpr int max_grid_side = 512;
inline constexpr int max_particles = 32768;
inline constexpr int max_layers = 64;
inline constexpr int max_warps = 100;
inline constexpr int max_image_file_bytes = 1 << 30;
inline constexpr int max_text_file_bytes = 16 << 20;
inline constexpr int max_colmap_images_bytes = 256 << 20;

}  // namespace marey
