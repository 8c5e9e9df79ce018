// The store's folder: its files' names, its version and its two locks.
//
// The user may name a folder that holds other things, so the store keeps to one subfolder of it.
// The locks are flocks on folders. They end with their holder, and there is no lock file that could
// be damaged or deleted.
//
//   version = "cairn store " number " " checksum "\n"    the XXH3 of the number's digits, in hex
#pragma once

#include "store/files.h"

namespace cairn::store {

constexpr unsigned formatVersion = 2;
std::string versionText(unsigned version);

class Lock {
public:
  explicit Lock(Fd fd) : fd_(std::move(fd)) {}
  Lock(Lock&&) = default;
  ~Lock();

private:
  Fd fd_;
};

/// How long to wait for a lock whose holder should be done at once, but may have been stopped.
constexpr std::chrono::milliseconds briefWait{2000};

class Folder {
public:
  /// Creates what is missing, where it can. Fails for a store of a newer version.
  static Expected<Folder> open(const std::string& root);

  std::string index() const { return data_ + "/index"; }
  std::string newIndex() const { return data_ + "/index.new"; }
  std::string state() const { return data_ + "/state"; }
  std::string uses() const { return data_ + "/uses"; }
  std::string foldingUses() const { return data_ + "/uses.old"; }
  std::string recency() const { return data_ + "/recency"; }
  std::string newRecency() const { return data_ + "/recency.new"; }
  std::string packs() const { return data_ + "/packs"; }

  /// The size of all of cairn's files but the packs and the index.
  uint64_t sideBytes() const;

  /// Held, briefly, to append to a pack or to change the index.
  Expected<Lock> lockWriting() const;
  /// Held to replace the index, delete packs or fold the use log. Take it before the other one.
  Expected<Lock> lockUpkeep(std::chrono::milliseconds patience) const;
  /// Nothing if somebody else holds it.
  Expected<std::optional<Lock>> tryLockUpkeep() const;

private:
  explicit Folder(std::string root);
  std::string version() const { return data_ + "/version"; }
  Expected<bool> hasVersion() const;
  Error create() const;
  Error claimRoot() const;
  Expected<std::optional<Lock>> tryLock(const std::string& path,
                                        std::chrono::milliseconds patience) const;
  Expected<Lock> lock(const std::string& path, std::chrono::milliseconds patience) const;

  std::string root_;
  std::string data_;
};

} // namespace cairn::store
