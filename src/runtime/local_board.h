// A board of a program on this machine.
#pragma once

#include "runtime/board_users.h"
#include "runtime/host.h"
#include "runtime/system.h"

#include <atomic>

namespace cairn::runtime {

class LocalBoard : public Board, public std::enable_shared_from_this<LocalBoard> {
public:
  /// Takes what a program sent over `connection`. Null unless that is a board's file, sealed so
  /// that it cannot shrink under the mapping.
  static std::shared_ptr<LocalBoard> receive(Descriptor connection);

  LocalBoard(Descriptor connection, Descriptor file, Inode inode, char* memory)
      : connection_(std::move(connection)), file_(std::move(file)), inode_(inode), memory_(memory) {
  }
  ~LocalBoard() override;

  std::string read(Range range) override;
  void write(uint64_t address, std::string_view bytes) override;
  void publish(uint64_t address, uint64_t value) override;
  void post(uint64_t address, Mail mail) override;
  void release() override;
  std::optional<std::vector<bool>> findInUse(std::span<const Range> ranges) override;

  /// Tells `observer` of the board's whole life, unless it is dismissed before the end.
  void attend(Host::Observer& observer);
  void dismiss();
  void killUsers();

private:
  enum class State : uint8_t { InUse, Abandoned, Dismissed };

  /// Null unless all the bytes are on the board.
  char* locate(uint64_t address, uint64_t size) const;
  template <class Word> Word* locateWord(uint64_t address) const;
  uint32_t* bell() const;
  void enter(State state);

  Descriptor connection_;
  Descriptor file_;
  Inode inode_;
  char* memory_;
  std::atomic<State> state_ = State::InUse;
};

} // namespace cairn::runtime
