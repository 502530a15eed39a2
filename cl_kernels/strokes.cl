#include "cl_kernels/group/list.h"
#include "cl_kernels/group/yuv_blocks.h"
#include "cl_kernels/math/strokes.h"

kernel void clear_ink(global int4* ink, int quads) {
  if (get_global_id(0) < quads) ink[get_global_id(0)] = 0;
}

enum { items_each = 8 };

/// A stroke's rows go to its items in turn.
kernel void ink_strokes(global const List* strokes, int capacity, int2 size, global int* ink) {
  const int index = get_global_id(0) / items_each;
  if (index >= min((int)strokes->count, capacity)) return;
  const Stroke stroke = ITEMS(Stroke, strokes)[index];
  const InkSpan rows = stroke_rows(stroke, size.y);
  for (int y = rows.first + get_global_id(0) % items_each; y < rows.end; y += items_each) {
    const InkSpan columns = stroke_columns(stroke, y, size.x);
    for (int x = columns.first; x < columns.end; ++x) {
      const int own = ink_of(stroke, x, y);
      if (own > 0) atomic_max(ink + y * size.x + x, own);
    }
  }
}

kernel void blend_ink(global const ushort* frame, int2 blocks, YuvMatrix matrix, global const int* ink,
                      global ushort* drawn) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= blocks.x || y >= blocks.y) return;
  BlockPaint paint;
  int any_ink = 0;
  UNROLL for (int i = 0; i < 4; ++i) {
    const int own = ink[pixel_of_block(x, y, i, 2 * blocks.x)];
    any_ink |= own;
    paint.colours[i] = ink_colour(own);
    paint.alphas[i] = ink_alpha(own);
  }
  const YuvBlock block = load_block(frame, blocks, x, y);
  store_block(drawn, blocks, x, y, any_ink != 0 ? painted_block(block, &paint, matrix) : block);
}
