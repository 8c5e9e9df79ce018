// Three generic routines. With the arguments' plain types they are compiled in generic.cc, as a C
// library's are. With std::integral_constant they are specialized by hand.
#pragma once

#include <cstddef>
#include <cstring>

using Comparison = int (*)(const void*, const void*);

template <class Size> void exchange(char* a, char* b, Size size) {
  char held[64];
  std::memcpy(held, a, size);
  std::memcpy(a, b, size);
  std::memcpy(b, held, size);
}

template <class Size, class Compare>
void sort(char* items, size_t count, Size size, Compare compare) {
  while (count > 1) {
    char* last = items + (count - 1) * size;
    exchange(items + count / 2 * size, last, size);
    size_t below = 0;
    for (char* each = items; each != last; each += size)
      if (compare(each, last) < 0)
        exchange(each, items + below++ * size, size);
    exchange(items + below * size, last, size);
    sort(items, below, size, compare);
    items += (below + 1) * size;
    count -= below + 1;
  }
}

struct Node {
  Node* children[2];
  int values[32];
};
using Visitor = void (*)(int, long*);

template <class Visit> void walk(const Node* node, Visit visit, long* state) {
  if (node == nullptr)
    return;
  walk(node->children[0], visit, state);
  for (const int value : node->values)
    visit(value, state);
  walk(node->children[1], visit, state);
}

template <class Mode> void blend(int* into, const int* from, size_t count, Mode mode) {
  for (size_t index = 0; index < count; ++index) {
    const int a = into[index];
    const int b = from[index];
    switch (mode) {
    case 0:
      into[index] = (a + b) / 2;
      break;
    case 1:
      into[index] = a > b ? a - b : b - a;
      break;
    case 2:
      into[index] = a * b >> 8;
      break;
    case 3:
      into[index] = a ^ b;
      break;
    case 4:
      into[index] = a < b ? a : b;
      break;
    case 5:
      into[index] = a % (b + 1);
      break;
    default:
      into[index] = b;
    }
  }
}

extern template void sort(char*, size_t, size_t, Comparison);
extern template void walk(const Node*, Visitor, long*);
extern template void blend(int*, const int*, size_t, int);
