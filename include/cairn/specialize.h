/* CAIRN_SPECIALIZE, before a parameter, asks `cairn tune` for a copy of the function for each
 * constant that callers pass there:
 *
 *   void blend(float *pixels, size_t count, CAIRN_SPECIALIZE enum mode mode);
 *
 * In any other compile it expands to nothing, so it suits every C and C++ compiler. */
#ifndef CAIRN_SPECIALIZE_H
#define CAIRN_SPECIALIZE_H

#ifdef CAIRN_TUNING
#define CAIRN_SPECIALIZE __attribute__((annotate("cairn-specialize")))
#else
#define CAIRN_SPECIALIZE
#endif

#endif
