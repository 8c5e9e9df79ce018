#include <cstdio>

#include "util.h"

int main() { std::printf("%d\n", twice(21)); }
