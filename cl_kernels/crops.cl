#include "cl_kernels/group/list.h"
#include "cl_kernels/math/crops.h"

// An item makes one pixel of one crop, as red, green, blue and 0. The crops lie one below the other.
kernel void cut_crops(global const uchar* colours, global const ImagePlace* places, global const List* crops,
                      int side, int has_black_border, float gain, float bias, global float4* pixels) {
  const int column = get_global_id(0), line = get_global_id(1), index = line / side;
  if (column >= side || index >= crops->count) return;
  global const Crop* crop = ITEMS(const Crop, crops) + index;
  const CropColour colour =
      crop_pixel(colours, places[crop->view], crop, side, has_black_border, column, line - index * side);
  pixels[line * side + column] =
      (float4)((float3)(colour.red, colour.green, colour.blue) * gain + bias, 0.0f);
}

// A group reads the landmarks of one crop.
kernel_of(64, 1) void read_landmarks(global const float* outputs, global const List* crops,
                                     LandmarkLayout layout, global List* found) {
  const int index = group_index(0), point = get_local_id(0);
  if (index == 0 && point == 0) resize_list(found, crops->count, crops->count);
  if (index >= crops->count) return;
  outputs += index * layout.floats;
  global Landmarks* own = ITEMS(Landmarks, found) + index;
  if (point < landmark_count) own->points[point] = read_landmark(outputs, layout, point);
  if (point == landmark_count) own->presence = outputs[layout.presence];
}

// An item makes one pixel. The masks of crops that the list lacks are black.
kernel void read_masks(global const float* outputs, global const List* crops, LandmarkLayout layout,
                       int count, global uchar* masks) {
  const int at = get_global_id(0), index = at / (landmark_side * landmark_side);
  if (index >= count) return;
  const int own = at % (landmark_side * landmark_side);
  masks[at] = index < crops->count ? mask_byte(outputs[index * layout.floats + layout.mask + own]) : 0;
}
