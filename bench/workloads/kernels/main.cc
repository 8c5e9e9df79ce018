// kernels sort|visitor|mode ROUNDS. Each routine is called with two sets of constants.
#include "generic.h"

#include <cstdio>
#include <cstdlib>
#include <type_traits>

#ifdef BY_HAND
#define FIXED(value) std::integral_constant<decltype(value), value>()
#else
#define FIXED(value) value
#endif

namespace {

constexpr size_t count = 4095;
int numbers[count];
int others[count];
double reals[count];
Node nodes[count / 16];

int draw() {
  static unsigned state = 1;
  state = state * 1664525 + 1013904223;
  return static_cast<int>(state >> 12);
}

template <class T> int ascending(const void* a, const void* b) {
  const T x = *static_cast<const T*>(a);
  const T y = *static_cast<const T*>(b);
  return x < y ? -1 : x > y;
}

void add(int value, long* sum) { *sum += value; }
void countOdd(int value, long* odd) { *odd += value & 1; }

long sorts(long rounds) {
  long result = 0;
  for (long round = 0; round < rounds; ++round) {
    for (size_t index = 0; index < count; ++index)
      reals[index] = numbers[index] = draw();
    sort(reinterpret_cast<char*>(numbers), count, FIXED(sizeof(int)), FIXED(&ascending<int>));
    sort(reinterpret_cast<char*>(reals), count, FIXED(sizeof(double)), FIXED(&ascending<double>));
    result += numbers[count / 2] + static_cast<long>(reals[count / 3]);
  }
  return result;
}

long walks(long rounds) {
  for (size_t index = 0; index < count / 16; ++index) {
    for (int& value : nodes[index].values)
      value = draw();
    if (index != 0)
      nodes[(index - 1) / 2].children[index % 2] = &nodes[index];
  }
  long result = 0;
  for (long round = 0; round < rounds * 100; ++round) {
    walk(nodes, FIXED(&add), &result);
    walk(nodes, FIXED(&countOdd), &result);
  }
  return result;
}

long blends(long rounds) {
  for (int& value : others)
    value = draw();
  long result = 0;
  for (long round = 0; round < rounds * 100; ++round) {
    blend(numbers, others, count, FIXED(0));
    blend(numbers, others, count, FIXED(3));
    result += numbers[round % count];
  }
  return result;
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 3)
    return 2;
  const long rounds = std::atol(argv[2]);
  const char name = argv[1][0];
  std::printf("%ld\n", name == 's' ? sorts(rounds) : name == 'v' ? walks(rounds) : blends(rounds));
}
