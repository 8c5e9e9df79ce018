// With objects_main.cc and objects_other.cc: what C++ programs count on their runtime for.
#include <cstdio>
#include <stdexcept>

struct Noisy {
  const char* name;
  explicit Noisy(const char* name) : name(name) { std::printf("+%s\n", name); }
  ~Noisy() { std::printf("-%s\n", name); }
};

struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Shape {
  virtual ~Shape() = default;
  virtual int corners() const = 0;
};
struct Named {
  virtual const char* name() const { return "nameless"; }
};
struct Square : virtual Shape, Named {
  Square();
  ~Square() override;
  int corners() const override;
  const char* name() const override;
};

inline int nextNumber() {
  static int number = 0;
  return ++number;
}
template <class T> T twice(T value) { return value + value; }
inline Noisy once("inline variable");
extern thread_local Noisy perThread;

void failAt(int depth);
int numberFromOther();
int (*twiceFromOther())(int);
Shape* makeShape();
[[noreturn]] void leave(int status);
