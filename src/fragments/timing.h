#pragma once
#include <map>
#include <string>
#include <cstdio>
#include <ctime>
struct T { const char* n; 
  static double cpu() { timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec * 1e3 + t.tv_nsec / 1e6; }
  static inline std::map<std::string, std::pair<double,int>> all; static inline T* top; 
  double c = cpu(), s = c; T* up = top;
  T(const char* n) : n(n) { top = this; }
  ~T() { double d = cpu() - c; all[n].first += d; all[n].second++; if (up) up->c += cpu() - s; top = up; }
  static void dump() { if (getenv("K_TIME")) { FILE* f = fopen(getenv("K_TIME"), "a"); fprintf(f, "total %.1f 1 ", cpu()); for (auto& [k,v] : all) fprintf(f, "%s %.2f %d ", k.c_str(), v.first, v.second); fprintf(f, "\n"); fclose(f); } } };
