// A list in device memory: a header of 16 bytes, then the items.
#pragma once

typedef struct {
  uint count;
  uint overflow;
  uint unused[2];
} List;

#define ITEMS(Item, list) ((global Item*)((list) + 1))

static inline void resize_list(global List* list, uint count, uint capacity) {
  list->count = min(count, capacity);
  list->overflow = count > capacity;
}
