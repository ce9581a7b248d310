// sparse_tensor.sort
#include <stdlib.h>

#include "runtime/sparse_storage.h"

typedef struct {
  const SortedArray *array;
  const int64_t *keys;
  int64_t key_count;
} Order;

static int compare_keys(const Order *order, int64_t left, int64_t right) {
  const SortedArray *array = order->array;
  int64_t items[] = {left, right};
  for (int64_t k = 0; k < order->key_count; k++) {
    uint64_t keys[2];
    for (int side = 0; side < 2; side++)
      keys[side] =
          (uint64_t)number_at(array->data, array->element_size,
                              (items[side] * array->width + order->keys[k]) * array->stride);
    if (keys[0] != keys[1])
      return keys[0] < keys[1] ? -1 : 1;
  }
  return 0;
}

static int compare_stably(const void *left, const void *right, void *order) {
  int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
  int by_keys = compare_keys(order, a, b);
  return by_keys ? by_keys : a < b ? -1 : 1;
}

static void sift_down(const Order *order, int64_t *heap, int64_t count, int64_t at) {
  int64_t item = heap[at];
  for (int64_t child; (child = 2 * at + 1) < count; at = child) {
    child += child + 1 < count && compare_keys(order, heap[child], heap[child + 1]) < 0;
    if (compare_keys(order, item, heap[child]) >= 0)
      break;
    heap[at] = heap[child];
  }
  heap[at] = item;
}

// Upstream's programs print the order in which its heap sort leaves equal keys.
static void heap_sort(const Order *order, int64_t *items, int64_t count) {
  for (int64_t at = count / 2; at-- > 0;)
    sift_down(order, items, count, at);
  while (--count) {
    int64_t largest = items[0];
    items[0] = items[count];
    items[count] = largest;
    sift_down(order, items, count, 0);
  }
}

static void permute(const SortedArray *array, const int64_t *order, int64_t count) {
  int64_t size = array->element_size, step = array->stride * size, width = array->width;
  char *old = mlirc_allocate((uint64_t)(count * width * size), 0, "sparse_tensor.sort");
  for (int64_t i = 0; i < count * width; i++)
    copy_value(old + i * size, array->data + i * step, size);
  for (int64_t i = 0; i < count; i++)
    for (int64_t k = 0; k < width; k++)
      copy_value(array->data + (i * width + k) * step, old + (order[i] * width + k) * size, size);
  free(old);
}

void mlirc_sparse_sort(int64_t count, const SortedArray *arrays, int64_t array_count,
                       const int64_t *keys, int64_t key_count, int64_t is_stable) {
  if (count < 2)
    return;
  int64_t *order = mlirc_allocate((uint64_t)count * sizeof *order, 0, "sparse_tensor.sort");
  for (int64_t i = 0; i < count; i++)
    order[i] = i;
  Order by_keys = {arrays, keys, key_count};
  if (is_stable)
    qsort_r(order, (size_t)count, sizeof *order, compare_stably, &by_keys);
  else
    heap_sort(&by_keys, order, count);
  for (int64_t i = 0; i < array_count; i++)
    permute(&arrays[i], order, count);
  free(order);
}
