#include "objects.hh"

#include <cstdlib>

static Noisy global("global of other");
thread_local Noisy perThread("thread_local");

Square::Square() { std::puts("+square"); }
Square::~Square() { std::puts("-square"); }
int Square::corners() const { return 4; }
const char* Square::name() const { return "square"; }
Shape* makeShape() { return new Square; }

void failAt(int depth) {
  const Noisy local("local");
  if (depth == 0)
    throw Failure("deep");
  failAt(depth - 1);
}

int numberFromOther() { return nextNumber(); }
int (*twiceFromOther())(int) { return twice<int>; }
void leave(int status) { std::exit(status); }
