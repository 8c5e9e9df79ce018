// What C++ adds: exceptions, comdats, vtables, guarded statics and initialisers in order.
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <typeinfo>

struct Noisy {
  explicit Noisy(const char* name) : name(name) { std::printf("+%s\n", name); }
  ~Noisy() { std::printf("-%s\n", name); }
  const char* name;
};
Noisy first("first");
static Noisy second("second");
Noisy early __attribute__((init_priority(200))) ("early");
template <class T> inline Noisy shared{typeid(T).name()};
thread_local Noisy perThread("thread");

inline int& counter() {
  static Noisy once("once");
  static int count;
  return count;
}

struct Shape {
  virtual ~Shape();
  virtual int sides() const = 0;
};
Shape::~Shape() = default;
struct Named {
  virtual std::string name() const { return "plain"; }
};
template <int Sides> struct Polygon : Named, virtual Shape {
  Polygon() { ++counter(); }
  int sides() const override { return Sides; }
  std::string name() const override { return "polygon " + std::to_string(Sides); }
};
template struct Polygon<5>;

template <int (*Function)(int)> int twice(int x) { return Function(Function(x)); }
static int increment(int x) { return x + 1; }

namespace {
struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
};

[[gnu::noinline]] int check(int x) {
  const Noisy guard("guard");
  if (x > 2)
    throw Failure("too large");
  return x;
}
} // namespace

int main(int count, char**) {
  std::map<std::string, std::unique_ptr<Shape>> shapes;
  shapes["three"] = std::make_unique<Polygon<3>>();
  shapes["five"] = std::make_unique<Polygon<5>>();
  for (const auto& [key, shape] : shapes)
    std::printf("%s %d %s\n", key.c_str(), shape->sides(),
                dynamic_cast<Named&>(*shape).name().c_str());
  const std::function<int(int)> checked = [&](int x) { return check(x + count); };
  try {
    std::printf("%d\n", checked(1));
    checked(twice<increment>(0));
  } catch (const std::exception& error) {
    std::printf("%s\n", error.what());
  }
  std::thread([] { std::puts(perThread.name); }).join();
  std::printf("%d %s\n", counter(), shared<long>.name);
}
