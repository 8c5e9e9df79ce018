#include "objects.hh"

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

static Noisy global("global of main");
[[gnu::init_priority(300)]] static Noisy urgent("urgent");

static std::atomic<long> allocations;
void* operator new(size_t size) {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* block) noexcept { std::free(block); }

template <int N> long step(long value) { return value * 3 % 1009 + N; }
template <int... N> long allSteps(std::integer_sequence<int, N...>) { return (step<N>(N) + ...); }

static void showExceptions() {
  try {
    failAt(2);
  } catch (const Failure& failure) {
    std::cout << "caught " << failure.what() << '\n';
  }
  try {
    std::vector<int>().at(1);
  } catch (const std::out_of_range&) {
    std::cout << "caught the library's\n";
  }
  std::exception_ptr carried;
  std::thread([&] {
    try {
      failAt(0);
    } catch (...) {
      carried = std::current_exception();
    }
  }).join();
  try {
    std::rethrow_exception(carried);
  } catch (const std::exception& error) {
    std::cout << "carried " << error.what() << '\n';
  }
}

/// The threads race to call each function first.
static void showThreads() {
  std::once_flag flag;
  std::atomic<long> calls = 0, total = 0;
  std::vector<std::thread> threads;
  for (int index = 0; index < 8; ++index)
    threads.emplace_back([&] {
      std::call_once(flag, [&] { ++calls; });
      total += allSteps(std::make_integer_sequence<int, 20>());
    });
  for (std::thread& thread : threads)
    thread.join();
  std::cout << "once: " << calls << ", total: " << total << '\n';

  std::thread([] { perThread.name = "thread_local of a thread"; }).join();
  std::thread([] {
    const Noisy unwound("unwound by pthread_exit");
    pthread_exit(nullptr);
  }).join();
  std::puts(perThread.name);
}

int main(int argc, char**) {
  std::atexit([] { std::puts("handler"); });
  static Noisy local("static local");
  showExceptions();
  showThreads();
  Shape* shape = makeShape();
  std::cout << shape->corners() << dynamic_cast<Named&>(*shape).name() << '\n';
  delete shape;
  std::cout << nextNumber() << numberFromOther() << (twiceFromOther() == twice<int>) << '\n';
  const long before = allocations;
  const std::runtime_error allocating("the library calls this program's operator new");
  std::cout << allocations - before << '\n';
  const Noisy automatic("automatic");
  if (argc > 1)
    leave(argc);
}
