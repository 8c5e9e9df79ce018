#include "jit/instance.h"

#include "jit/crash_report.h"
#include "jit/naming.h"
#include "jit/stubs.h"

#include <llvm/Support/Endian.h>

#include <thread>

namespace cairn::jit {

using runtime::Desk;
using runtime::Mail;
using runtime::Mailbox;
using Definition = BoardLinker::Definition;

/// One mailbox, while it is the compiler's turn.
struct Instance::Request {
  runtime::Board& board;
  unsigned number;
  /// Those whose code is being linked, and so may have the literals that it needs.
  Versions involved;
  /// Whether the program has kept the mailbox for too long.
  bool isAbandoned = false;

  uint64_t box() const {
    return runtime::area::desk.start + offsetof(Desk, mailboxes) + number * sizeof(Mailbox);
  }
  runtime::Range text() const {
    const uint64_t start =
        runtime::area::desk.start + offsetof(Desk, texts) + uint64_t(number) * runtime::textSize;
    return {start, start + runtime::textSize};
  }
  void answer(Mail mail, uint64_t value) const {
    board.publish(box() + offsetof(Mailbox, value), value);
    board.post(box(), mail);
  }
  void answer(Mail mail, StringRef words) const {
    board.write(text().start, words.take_front(runtime::textSize - 1).str() + '\0');
    answer(mail, 0);
  }
};

namespace {

template <class T> T readAs(runtime::Board& board, uint64_t address) {
  T value{};
  board.read({address, address + sizeof value}).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

} // namespace

Instance::Instance(std::shared_ptr<runtime::Board> board, std::shared_ptr<Program> program,
                   Workshop& workshop, Repertoire& repertoire, HotHandler onHot,
                   bool reportsCrashes)
    : board_(std::move(board)), program_(std::move(program)), workshop_(workshop),
      repertoire_(repertoire), onHot_(std::move(onHot)), reportsCrashes_(reportsCrashes) {}

void Instance::release() {
  reconsider([&](SourceIndex source) { return program_->hasReplaced(source); });
  board_->release();
}

void Instance::serveMail() {
  const auto boxes =
      readAs<std::array<Mailbox, runtime::mailboxCount>>(*board_, Request{*board_, 0}.box());
  for (const auto& [number, box] : llvm::enumerate(boxes)) {
    Request request{*board_, static_cast<unsigned>(number)};
    if (Error error = serve(request, box.mail, box.value)) {
      const std::string cause = toString(std::move(error));
      if (!request.isAbandoned)
        request.answer(Mail::Fatal, cause);
    }
  }
}

Error Instance::serve(Request& request, Mail mail, uint64_t value) {
  if (mail == Mail::WantsBody) {
    CAIRN_ASSIGN(const uint64_t debugEntry, supplyBody(request, value));
    request.answer(Mail::Done, debugEntry);
  } else if (mail == Mail::Found) {
    // It came late. The program goes back to the stub and asks again.
    request.answer(Mail::Done, 0);
  } else if (mail == Mail::IsHot) {
    board_->post(request.box(), Mail::Empty);
    if (const auto name = orNothing(functionAt(value)))
      if (const auto version = orNothing(program_->findFunction(*name)).value_or(nullptr))
        onHot_(version, *name);
  } else if (mail == Mail::Crashed) {
    const auto objectAt = [&](uint64_t address) {
      return linker_ ? linker_->objectAt(address) : std::nullopt;
    };
    request.answer(Mail::Done,
                   reportsCrashes_
                       ? reportCrash(static_cast<int>(value), board_->read(request.text()),
                                     program_->files().front().bytes, objectAt)
                       : "");
  }
  return Error::success();
}

Expected<uint64_t> Instance::supplyBody(Request& request, uint64_t stub) {
  CAIRN_ASSIGN(const Image* image, program_->image());
  CAIRN_ASSIGN(const StringRef name, functionAt(stub));
  CAIRN_ASSIGN(const std::shared_ptr<Version> version, program_->findFunction(name));
  if (!version)
    return makeError("no source defines " + displayName(name));
  const auto old = loaded_.find(stub);
  const auto isLoaded = [&](const ActionKey& unit) {
    return old != loaded_.end() && old->second.unit == unit;
  };
  const BakedBody* baked = image->bakedBodyOf(stub) ? program_->findBaked(name) : nullptr;
  CAIRN_ASSIGN(Repertoire::Choice choice,
               repertoire_.choose(*version, name, [&](const ActionKey& unit) {
                 return isLoaded(unit) || (baked && baked->unit == unit);
               }));

  BoardLinker::Body body;
  if (choice.object) {
    if (!linker_) {
      CAIRN_ASSIGN(linker_, BoardLinker::create(*board_));
    }
    request.involved = {version};
    CAIRN_ASSIGN(body, linker_->link(std::move(*choice.object),
                                     [&](StringRef symbol) { return resolve(request, symbol); }));
  } else {
    body.address = isLoaded(choice.unit) ? old->second.address : *image->bakedBodyOf(stub);
  }
  board_->publish(stub - runtime::slotDistance, body.address);
  const Loaded replaced =
      std::exchange(loaded_[stub], {version->index(), choice.unit, body.address});
  if (replaced.address != body.address && runtime::area::code.contains(replaced.address))
    linker_->retire(replaced.address);
  return body.debugEntry;
}

Expected<Definition> Instance::resolve(Request& request, StringRef name) {
  CAIRN_ASSIGN(const Image* image, program_->image());
  const Image::Symbol* symbol = image->find(name);
  if (symbol != nullptr && symbol->importSlot) {
    // One read brings many, which counts when the program is far away.
    const uint64_t offset = *symbol->importSlot - runtime::area::imports.start;
    if (offset >= imports_.size())
      imports_ = board_->read(
          {runtime::area::imports.start, llvm::alignTo<8192>(*symbol->importSlot + 1)});
    imports_.resize(std::max<size_t>(imports_.size(), offset + sizeof(uint64_t)));
    return llvm::support::endian::read64le(imports_.data() + offset);
  }
  if (symbol != nullptr && symbol->address)
    return *symbol->address;
  CAIRN_ASSIGN(Definition added, resolveNew(request, name));
  if (!std::holds_alternative<std::monostate>(added))
    return added;
  CAIRN_ASSIGN(const uint64_t address, askProgram(request, name));
  return address == 0 ? Definition() : Definition(address);
}

Expected<Definition> Instance::resolveNew(Request& request, StringRef name) {
  const auto compileVariable = [&](Version& version) -> Expected<Definition> {
    CAIRN_ASSIGN(const std::optional<Unit> unit, version.cutVariable(name));
    if (!unit)
      return Definition();
    return workshop_.shelf.findOrMake(
        unit->key, [&] { return workshop_.compiler.compile(*unit->module, unit->level); });
  };
  for (const std::shared_ptr<Version>& version : request.involved) {
    CAIRN_ASSIGN(Definition variable, compileVariable(*version));
    if (!std::holds_alternative<std::monostate>(variable))
      return variable;
  }
  CAIRN_ASSIGN(const std::shared_ptr<Version> coder, program_->findFunction(name));
  if (coder)
    return addStub(name);
  CAIRN_ASSIGN(const std::shared_ptr<Version> version,
               Program::findDefinition(program_->versions(), name, Outline::Kind::PlainVariable));
  if (!version)
    return Definition();
  request.involved.push_back(version);
  return compileVariable(*version);
}

Expected<uint64_t> Instance::askProgram(Request& request, StringRef name) {
  using namespace std::chrono;
  request.answer(Mail::Find, name);
  // The loader's lock may be held by a thread that is itself waiting for a body.
  const auto deadline = steady_clock::now() + 2s;
  for (auto pause = 20us; steady_clock::now() < deadline; pause = std::min(2 * pause, 2000us)) {
    if (readAs<Mail>(*board_, request.box()) == Mail::Found)
      return readWord(request.box() + offsetof(Mailbox, value));
    std::this_thread::sleep_for(pause);
  }
  request.isAbandoned = true;
  return makeError("the program does not answer");
}

Expected<StringRef> Instance::functionAt(uint64_t stub) {
  CAIRN_ASSIGN(const Image* image, program_->image());
  if (const auto spare = spares_.find(stub); spare != spares_.end())
    return spare->second;
  if (const StringRef name = stub < UINT32_MAX ? image->functionAt(stub) : ""; !name.empty())
    return name;
  return makeError("it has called an address where no function starts");
}

std::optional<uint64_t> Instance::stubOf(StringRef function) {
  if (const auto spare = spareStubs_.find(function); spare != spareStubs_.end())
    return spare->second;
  const Image* image = orNothing(program_->image()).value_or(nullptr);
  if (image == nullptr || image->ownerOf(function).empty())
    return std::nullopt;
  return image->find(function)->address;
}

Expected<uint64_t> Instance::addStub(StringRef function) {
  if (const auto known = stubOf(function))
    return *known;
  CAIRN_ASSIGN(const Image* image, program_->image());
  const std::string code = stubCode(image->architecture());
  const uint64_t stub = runtime::area::spareStubs.start + spares_.size() * code.size();
  if (!runtime::area::spareStubs.contains(stub))
    return makeError("there is no room for more new functions");
  board_->write(stub, code);
  resetSlot(stub);
  spares_[stub] = function.str();
  return spareStubs_[function] = stub;
}

void Instance::reconsider(function_ref<bool(SourceIndex)> isAffected) {
  for (const BakedBody& body : program_->bodies())
    if (isAffected(body.source))
      reconsider(body.name);
  for (const auto& [stub, body] : loaded_)
    if (isAffected(body.source))
      resetSlot(stub);
}

void Instance::reconsider(StringRef function) {
  if (const auto stub = stubOf(function))
    resetSlot(*stub);
}

void Instance::resetSlot(uint64_t stub) {
  if (resolver_ == 0)
    resolver_ = readWord(runtime::area::desk.start + offsetof(Desk, resolver));
  board_->publish(stub - runtime::slotDistance, resolver_);
}

uint64_t Instance::readWord(uint64_t address) { return readAs<uint64_t>(*board_, address); }

} // namespace cairn::jit
