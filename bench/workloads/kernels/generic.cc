#include "generic.h"

template void sort(char*, size_t, size_t, Comparison);
template void walk(const Node*, Visitor, long*);
template void blend(int*, const int*, size_t, int);
