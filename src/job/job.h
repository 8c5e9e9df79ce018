// The path that every job takes, be it a compile, a link or a generator:
//
//   quick key -> plan -> an equivalent job -> other checkouts and remotes -> execute
//     -> print -> verify -> store
//
// Each kind of job supplies the steps that are its own.
#pragma once

#include "job/record.h"
#include "job/report.h"
#include "job/settings.h"
#include "job/sharing.h"
#include "job/verify.h"

namespace cairn {

struct Messages {
  std::string out;
  std::string err;
};

struct JobContext {
  Store& store;
  const Settings& settings;
  /// The arguments as the user gave them, response files unexpanded.
  ArrayRef<std::string> givenArguments;
  JobReport& report;
  Remotes* remotes = nullptr; ///< Null if there are none.
  /// Set for a step of a larger command. Its messages go here, and are not printed; and it leaves
  /// no work to a child, as the next step needs the store.
  Messages* held = nullptr;
};

class Job {
public:
  Job(const JobContext& context, Command command)
      : context_(context), space_(context.store), command_(std::move(command)) {}
  virtual ~Job() = default;

  /// Gives the exit status. After an error nothing has been printed.
  Expected<int> run();

protected:
  /// Reads the command's flags. A hit by the quick key does not need it.
  virtual Expected<CompilePlan> makePlan() = 0;
  /// A stored job with another command and the same result. It may set `keys_.content`.
  virtual Expected<std::optional<Adoption>> findEquivalent() { return std::nullopt; }
  /// The files that the command names as its inputs. Nothing if its results are not to be shared.
  virtual std::optional<std::vector<std::string>> mainInputs() const { return std::nullopt; }
  virtual Expected<Execution> execute() = 0;
  /// Runs the command in the way that is closest to running it without cairn.
  virtual Expected<Execution> executePlainly() { return execute(); }
  /// Puts the files of a hit in place.
  virtual Error deliver(const StoredResult& result);
  /// Stores a successful execution.
  virtual Error keep(Execution execution);

  /// Adds an execution to `space_.pending`.
  Expected<JobEntry> record(Execution execution);
  Error commit();
  /// Leaves `work` to a child if it may. The store must not be used afterwards.
  bool inBackground(function_ref<void()> work) const;

  const CompilePlan& plan() const { return *plan_; }
  StringRef root() const { return sharing_ ? StringRef(sharing_->root()) : ""; }
  const Settings& settings() const { return context_.settings; }

  JobContext context_;
  Workspace space_;
  Command command_;
  JobKeys keys_;
  QuickLookup lookup_;

private:
  Error prepare();
  int finishQuickHit(const Match& match);
  int finishContentHit(Adoption adoption);
  int finishSharedHit(SharedResult shared);
  int finishHit(const HitReport& hit, const StoredResult& result, uint64_t microseconds);
  Expected<int> finishMiss(Execution execution);
  int print(StringRef out, StringRef err, int exitCode) const;
  bool verify(const Delivery& ours);
  void noteStored(const JobEntry& entry);
  uint64_t elapsedMicroseconds() const { return microsecondsSince(context_.report.time); }

  std::optional<CompilePlan> plan_;
  uint64_t sharingMicroseconds_ = 0; ///< Spent on remotes in vain. A later hit does not save it.
  std::optional<Sharing> sharing_;
  /// What `record` has added, until it is committed.
  std::optional<std::pair<JobEntry, PathReach>> unoffered_;
};

} // namespace cairn
