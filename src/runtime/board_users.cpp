#include "runtime/board_users.h"

#include <algorithm>
#include <cinttypes>
#include <fstream>

#include <dirent.h>
#include <sys/sysmacros.h>

namespace cairn::runtime {
namespace {

std::vector<pid_t> numbersIn(const std::string& folder) {
  std::vector<pid_t> numbers;
  if (DIR* listing = opendir(folder.c_str())) {
    while (const dirent* entry = readdir(listing))
      if (const long number = strtol(entry->d_name, nullptr, 10); number > 0)
        numbers.push_back(static_cast<pid_t>(number));
    closedir(listing);
  }
  return numbers;
}

/// Nothing if the thread has ended.
std::optional<bool> hasMapped(pid_t thread, Inode board) {
  std::ifstream maps(procPath(thread, "maps"));
  if (!maps)
    return false;
  for (std::string line; std::getline(maps, line);) {
    const std::optional<Mapping> mapping = Mapping::parse(line);
    if (!mapping || mapping->range.start >= boardRange.end)
      return false;
    if (mapping->file == board)
      return true;
  }
  return std::nullopt;
}

bool isUser(pid_t process, Inode board) {
  if (const std::optional<bool> answer = hasMapped(process, board))
    return *answer;
  // A process outlives a main thread that calls pthread_exit.
  return std::ranges::any_of(threadsOf(process), [&](pid_t thread) {
    return thread != process && hasMapped(thread, board).value_or(false);
  });
}

} // namespace

std::optional<Mapping> Mapping::parse(const std::string& line) {
  Range range{};
  char access[5] = {};
  unsigned high = 0;
  unsigned low = 0;
  uint64_t number = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel's numbers fit.
  if (sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %*x %x:%x %" SCNu64, &range.start,
             &range.end, access, &high, &low, &number) != 6)
    return std::nullopt;
  return Mapping{range, access[1] == 'w', access[3] == 's', {makedev(high, low), number}};
}

std::string procPath(pid_t id, const char* name) {
  return "/proc/" + std::to_string(id) + "/" + name;
}

std::vector<pid_t> threadsOf(pid_t process) { return numbersIn(procPath(process, "task")); }

std::vector<pid_t> usersOf(Inode board) {
  std::vector<pid_t> processes = numbersIn("/proc");
  std::erase_if(processes, [&](pid_t process) { return !isUser(process, board); });
  return processes;
}

} // namespace cairn::runtime
