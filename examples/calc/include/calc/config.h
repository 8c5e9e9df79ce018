/* Macros for both languages. */
#ifndef CALC_CONFIG_H
#define CALC_CONFIG_H

#define CALC_VERSION "1.0"
#define CALC_MAX_DEPTH 200

#ifdef __cplusplus
#define CALC_API extern "C"
#else
#define CALC_API extern
#endif

#if __has_include(<sys/cdefs.h>) && defined(__GNUC__)
#define CALC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#else
#define CALC_UNLIKELY(condition) (condition)
#endif

#endif
