// A board at the other end of the wire. Changes are sent without waiting.
#pragma once

#include "runtime/host.h"
#include "runtime/wire.h"

#include <condition_variable>
#include <deque>
#include <future>

namespace cairn::jit {

/// A wire on which the agent can be asked questions.
class AgentWire : public runtime::Wire {
public:
  using Wire::Wire;

  /// Nothing if the connection has ended.
  std::optional<std::string> ask(const runtime::Header& header, std::string_view bytes = {});
  /// False if nothing was asked.
  bool takeAnswer(std::string answer);
  void giveUp();

private:
  std::mutex mutex_;
  std::deque<std::promise<std::optional<std::string>>> open_;
  bool isOver_ = false;
};

class RemoteBoard : public runtime::Board {
public:
  RemoteBoard(std::shared_ptr<AgentWire> wire, uint32_t number)
      : wire_(std::move(wire)), number_(number) {}

  std::string read(runtime::Range range) override;
  void write(uint64_t address, std::string_view bytes) override;
  void publish(uint64_t address, uint64_t value) override;
  void post(uint64_t address, runtime::Mail mail) override;
  void release() override;
  std::optional<std::vector<bool>> findInUse(std::span<const runtime::Range> ranges) override;

  enum class News : uint8_t { Rang, Detached, Dismissed };

  /// Takes `Rang`.
  void ring(runtime::Message message);
  /// With `Detached` or `Dismissed`.
  void end(News how);
  News awaitNews();

private:
  void change(runtime::Topic topic, uint64_t address, uint64_t value, std::string_view bytes = {});

  std::shared_ptr<AgentWire> wire_;
  uint32_t number_;
  std::mutex mutex_;
  std::condition_variable hasNews_;
  bool hasRung_ = false;
  std::optional<News> end_;
  uint64_t changes_ = 0;
  std::string mailboxes_; ///< From the last bell, unless the board was changed since.
};

} // namespace cairn::jit
