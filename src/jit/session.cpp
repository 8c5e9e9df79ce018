#include "jit/session.h"

#include <sys/eventfd.h>

namespace cairn::jit {

Session::Session(const Invocation& invocation, const Settings& settings, Workspace& space)
    : invocation_(invocation), space_(space), shelf_(space.store, settings, invocation.jit),
      bell_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      builder_(workshop_, repertoire_,
               {space, invocation.plan, settings.folder,
                invocation.privateFolder + "/libcairn-trace.so"},
               invocation.image),
      versions_(invocation.plan.sources.size()) {}

void Session::take(SourceIndex source, Product product, bool isNew) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Version>& version = versions_[source];
  if (!version || version->content() != product.content)
    version = std::make_shared<Version>(workshop_, source, std::move(product));
  // `build` meets any failure again.
  if (isNew)
    llvm::consumeError(version->object(invocation_.plan.isWhole).takeError());
}

Expected<std::vector<runtime::Launch::File>>
Session::build(const std::optional<ImageRecord>& stored) {
  const std::scoped_lock lock(mutex_);
  CAIRN_ASSIGN(program_, builder_.build(versions_, stored));
  hasStarted_ = false;
  return program_->files();
}

void Session::adopt(const ImageRecord& stored, runtime::Launch::File image) {
  const std::scoped_lock lock(mutex_);
  std::vector<runtime::Launch::File> files;
  files.push_back(std::move(image));
  program_ =
      builder_.adopt(stored, std::move(files),
                     builder_.loadBodies(stored).value_or(std::vector<BakedBody>()), versions_);
}

Expected<Session::Reload> Session::reload() {
  const std::scoped_lock lock(mutex_);
  Reload reload;
  std::vector<bool> hasChanged;
  for (const auto& [old, version] : llvm::zip_equal(program_->versions(), versions_)) {
    hasChanged.push_back(old->content() != version->content());
    if (hasChanged.back())
      reload.sources.push_back(version->source().name);
  }
  CAIRN_ASSIGN(Findings findings, program_->examine(versions_));
  if (!space_.pending.entries.empty())
    builder_.flush();
  if (const auto changed = orNothing(findChangedInput(space_, invocation_.plan, invocation_.image,
                                                      program_->record()))
                               .value_or(std::nullopt))
    findings.obstacle = *changed + " has changed";
  if (findings.hazard || findings.needsLink()) {
    CAIRN_ASSIGN(reload.obstacle, tryLink(findings));
  }
  if (reload.obstacle)
    return reload;
  CAIRN_TRY(program_->accept(versions_, findings));
  for (Instance& instance : llvm::make_second_range(instances_))
    if (&instance.program() == program_.get())
      instance.reconsider([&](SourceIndex source) { return hasChanged[source]; });
  return reload;
}

Expected<std::optional<std::string>> Session::tryLink(const Findings& findings) {
  CAIRN_ASSIGN(const std::shared_ptr<Program> trial, builder_.build(versions_, std::nullopt));
  if (std::optional<std::string> reason = findings.reasonToRestart())
    return reason;
  if (trial->record().isWhole)
    return "it links only when it is compiled as a whole";
  CAIRN_ASSIGN(const Image* running, program_->image());
  CAIRN_ASSIGN(const Image* linked, trial->image());
  return judgeTrial(findings, *running, *linked);
}

Session::Fate Session::takeFate() {
  const std::scoped_lock lock(mutex_);
  eventfd_t rings = 0;
  ::eventfd_read(bell_.get(), &rings);
  return std::exchange(fate_, {});
}

bool Session::hasBoards() {
  const std::scoped_lock lock(mutex_);
  return !instances_.empty();
}

void Session::tidy() {
  for (size_t source = 0; source < invocation_.plan.sources.size(); ++source) {
    const std::scoped_lock lock(mutex_);
    if (program_)
      llvm::consumeError(program_->versions()[source]->secure());
  }
  builder_.flush();
}

void Session::bake() {
  std::unique_lock lock(mutex_);
  auto parts = program_ ? orNothing(builder_.findUnbaked(program_->versions())) : std::nullopt;
  lock.unlock();
  if (parts && *parts)
    llvm::consumeError(builder_.bake(std::move(**parts)));
  builder_.flush();
}

bool Session::finishPromotions() {
  const bool hasAny = !promoter_.isIdle();
  promoter_.awaitIdle();
  return hasAny;
}

void Session::attached(const std::shared_ptr<runtime::Board>& board) {
  const std::scoped_lock lock(mutex_);
  if (!program_)
    return;
  // A copy that the program starts of itself is its own business, as in a death test.
  const bool isFirst = !std::exchange(hasStarted_, true);
  instances_
      .try_emplace(board.get(), board, program_, workshop_, repertoire_,
                   std::bind_front(&Session::promote, this), isFirst)
      .first->second.release();
}

void Session::rang(runtime::Board& board) {
  const std::scoped_lock lock(mutex_);
  if (const auto instance = instances_.find(&board); instance != instances_.end())
    instance->second.serveMail();
}

void Session::detached(runtime::Board& board) {
  const std::scoped_lock lock(mutex_);
  instances_.erase(&board);
  ::eventfd_write(bell_.get(), 1);
}

void Session::ended(int status) {
  const std::scoped_lock lock(mutex_);
  fate_.status = status;
  ::eventfd_write(bell_.get(), 1);
}

void Session::lost(const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  fate_.loss = cause;
  ::eventfd_write(bell_.get(), 1);
}

void Session::promote(const std::shared_ptr<Version>& version, StringRef name) {
  const auto swapIn = [this](StringRef function) {
    for (Instance& instance : llvm::make_second_range(instances_))
      instance.reconsider(function);
  };
  if (version->source().level != Level::Tiered)
    return;
  if (repertoire_.isPromoted(*version, name))
    return swapIn(name);
  auto unit = orNothing(version->cutBody(name, promotedLevel)).value_or(std::nullopt);
  if (!unit)
    return;
  promoter_.add(std::move(*unit), [this, swapIn, function = name.str(),
                                   weak = std::weak_ptr(version)](const Unit& done) {
    const std::scoped_lock lock(mutex_);
    if (const std::shared_ptr<Version> owner = weak.lock()) {
      repertoire_.remember(*owner, function, done);
      swapIn(function);
    }
  });
}

} // namespace cairn::jit
