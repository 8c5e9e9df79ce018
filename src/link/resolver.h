// Resolves tickets for a running linker. When the linker opens a ticket, or an archive that holds
// some, the shim asks here (see trace/shim_swap.h), and gets a file in memory with the objects in
// their place. No object touches the disk, and no argument changes.
#pragma once

#include "store/store.h"
#include "support/channel.h"
#include "ticket/archive.h"
#include "ticket/shared_groups.h"
#include "trace/preload.h"

#include <map>
#include <thread>

namespace cairn {

struct Resolution {
  uint64_t bytes = 0;           ///< Of all the files that were made for the linker.
  std::string failures;         ///< Lines for the user. If there are any, the link must fail.
  bool hasHollowGroups = false; ///< See ticket/shared_groups.h.
};

/// How often the linker gets a COMDAT group that several objects have.
enum class GroupCopies : uint8_t { All, One };

class Resolver {
public:
  /// Answers on a thread of its own, for the processes that are started with `preload`.
  static Expected<std::unique_ptr<Resolver>> start(Store& store, GroupCopies copies,
                                                   Preload& preload);
  Resolver(Store& store, GroupCopies copies) : store_(store), copies_(copies) {}
  ~Resolver() { finish(); }

  Resolution finish();

private:
  /// Linkers open a file again and again. An archive is kept as a file in memory, so that it is not
  /// copied each time; an object as bytes, since a link may have more than a process has
  /// descriptors. Neither, for a file without tickets.
  struct StandIn {
    Fd archive;
    std::string object;
    MemberMoves moves; ///< Of an ordinary archive.

    /// With a position of its own.
    Expected<Fd> open() const;
  };

  void serve();
  void answer(const Channel& asker);
  Expected<const StandIn*> standInFor(int file, const FileStat& status);
  Expected<StandIn> makeStandIn(int file, const FileStat& status);
  Expected<StandIn> makeThinStandIn(int file, StringRef bytes);

  Store& store_;
  GroupCopies copies_;
  Extraction extraction_ = Extraction::InPasses; ///< Of the linker that is asking.
  Channel ours_;
  Channel theirs_;
  std::thread thread_;
  SharedGroups groups_;
  std::map<FileIdentity, StandIn> standIns_;
  Resolution resolution_;
};

} // namespace cairn
