#include "jit/remote_board.h"

namespace cairn::jit {

using namespace runtime;

std::optional<std::string> AgentWire::ask(const Header& header, std::string_view bytes) {
  std::unique_lock lock(mutex_);
  if (isOver_)
    return std::nullopt;
  auto answer = open_.emplace_back().get_future();
  send(header, bytes);
  lock.unlock();
  return answer.get();
}

bool AgentWire::takeAnswer(std::string answer) {
  const std::scoped_lock lock(mutex_);
  if (open_.empty())
    return false;
  open_.front().set_value(std::move(answer));
  open_.pop_front();
  return true;
}

void AgentWire::giveUp() {
  const std::scoped_lock lock(mutex_);
  isOver_ = true;
  for (auto& question : std::exchange(open_, {}))
    question.set_value(std::nullopt);
}

std::string RemoteBoard::read(Range range) {
  if (!boardRange.contains(range.start) || range.size() > boardRange.end - range.start)
    return {};
  if (const std::scoped_lock lock(mutex_);
      !mailboxes_.empty() && mailboxRange.contains(range.start) && range.end <= mailboxRange.end)
    return mailboxes_.substr(range.start - mailboxRange.start, range.size());
  std::string bytes = wire_->ask({Topic::Read, number_, range.start, range.end}).value_or("");
  bytes.resize(range.size());
  return bytes;
}

void RemoteBoard::change(Topic topic, uint64_t address, uint64_t value, std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  ++changes_;
  mailboxes_.clear();
  wire_->send({topic, number_, address, value}, bytes);
}

void RemoteBoard::write(uint64_t address, std::string_view bytes) {
  change(Topic::Write, address, 0, bytes);
}

void RemoteBoard::publish(uint64_t address, uint64_t value) {
  change(Topic::Publish, address, value);
}

void RemoteBoard::post(uint64_t address, Mail mail) {
  change(Topic::Post, address, static_cast<uint64_t>(mail));
}

void RemoteBoard::release() { change(Topic::Release, 0, 0); }

std::optional<std::vector<bool>> RemoteBoard::findInUse(std::span<const Range> ranges) {
  const auto uses = wire_->ask({Topic::FindInUse, number_}, rawBytes(ranges.data(), ranges.size()));
  if (!uses || uses->size() != ranges.size())
    return std::nullopt;
  return std::vector<bool>(uses->begin(), uses->end());
}

void RemoteBoard::ring(Message message) {
  const std::scoped_lock lock(mutex_);
  const bool isCurrent = message.first == changes_ && message.size == mailboxRange.size();
  mailboxes_ = isCurrent ? std::move(message.bytes) : "";
  hasRung_ = true;
  hasNews_.notify_one();
}

void RemoteBoard::end(News how) {
  const std::scoped_lock lock(mutex_);
  end_ = end_.value_or(how);
  hasNews_.notify_one();
}

RemoteBoard::News RemoteBoard::awaitNews() {
  std::unique_lock lock(mutex_);
  hasNews_.wait(lock, [&] { return hasRung_ || end_; });
  return end_ != News::Dismissed && std::exchange(hasRung_, false) ? News::Rang : *end_;
}

} // namespace cairn::jit
