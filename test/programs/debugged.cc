// For a debugger to stop in, at the lines marked STOP.
namespace geometry {
struct Point {
  int x, y;
  [[gnu::noinline]] int scaled(int factor) const;
};
enum class Kind { Round, Square };
} // namespace geometry

[[gnu::noinline]] void observe(const void* data) { __asm__ volatile("" : : "r"(data) : "memory"); }

int geometry::Point::scaled(int factor) const {
  static int calls = 40;
  observe(&++calls);
  observe(this); // STOP
  return (x + y) * factor;
}

template <class T> static inline T inner(T& value) {
  struct Local {
    T copy;
  } local{value};
  observe(&local);
  observe(&value); // STOP
  return local.copy;
}

[[gnu::noinline]] static int outer(int length) {
  using namespace geometry;
  Point point{length, 4};
  Kind kind = Kind::Square;
  int numbers[length];
  for (int index = 0; index < length; ++index)
    numbers[index] = index * index;
  observe(numbers);
  observe(&kind);
  {
    long nested = 77;
    observe(&nested);
    observe(&point); // STOP
  }
  const int result = inner(point).scaled(2);
  observe(&length);
  return result;
}

int main(int count, char**) {
  const int result = outer(count + 2);
  observe(&result);
}
