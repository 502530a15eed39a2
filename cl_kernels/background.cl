#include "cl_kernels/math/background.h"

// An item for each of the model's cells.
FOUR_WAVES
kernel void learn_background(global const uchar* colour, global const int* last_mask,
                             global const int* last_moving, global const int* model, BackgroundLayout layout,
                             global const SceneState* scene, BackgroundRules rules, global uchar* weak,
                             global uchar* strong, global uchar* fresh, global int* next_model) {
  int x = get_global_id(0), y = get_global_id(1);
  const int plane = layout.pitch * layout.rows;
  if (x >= layout.pitch || y >= layout.rows) return;
  int words[background_planes];
  UNROLL for (int i = 0; i < background_planes; ++i) words[i] = model[i * plane + y * layout.pitch + x];
  const ModelPlace place = {model, layout, x, y};
  const CellEvidence found = adapt_cell(words, place, colour, last_mask, last_moving, *scene, rules);
  SETTLE(x);
  SETTLE(y);
  UNROLL for (int i = 0; i < background_planes; ++i) next_model[i * plane + y * layout.pitch + x] = words[i];
  const int column = x - layout.margin - scene->x, row = y - layout.margin - scene->y;
  if (column < 0 || row < 0 || column >= layout.width || row >= layout.height) return;
  weak[row * layout.width + column] = found.weak;
  strong[row * layout.width + column] = found.strong;
  fresh[row * layout.width + column] = found.fresh;
}
