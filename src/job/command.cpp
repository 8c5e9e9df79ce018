#include "job/command.h"

#include "job/bypass.h"
#include "support/process.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace cairn {
namespace {

// From the getenv calls in clang 22's and LLVM's sources, GCC's manual ("Environment Variables")
// and ld.so(8).
constexpr std::array outputVariables{"CPATH",
                                     "C_INCLUDE_PATH",
                                     "CPLUS_INCLUDE_PATH",
                                     "OBJC_INCLUDE_PATH",
                                     "OBJCPLUS_INCLUDE_PATH",
                                     "SOURCE_DATE_EPOCH",
                                     "COMPILER_PATH",
                                     "GCC_EXEC_PREFIX",
                                     "GCC_ROOT",
                                     "BINUTILS_ROOT",
                                     "CLANG_NO_DEFAULT_CONFIG",

                                     "MACOSX_DEPLOYMENT_TARGET",
                                     "IPHONEOS_DEPLOYMENT_TARGET",
                                     "TVOS_DEPLOYMENT_TARGET",
                                     "WATCHOS_DEPLOYMENT_TARGET",
                                     "DRIVERKIT_DEPLOYMENT_TARGET",
                                     "XROS_DEPLOYMENT_TARGET",
                                     "SDKROOT",
                                     "RC_DEBUG_OPTIONS",
                                     "RC_DEBUG_PREFIX_MAP",
                                     "INCLUDE",
                                     "EXTERNAL_INCLUDE",
                                     "VCToolsInstallDir",
                                     "VCINSTALLDIR",
                                     "OBJECT_MODE",
                                     "NCC_C_INCLUDE_PATH",
                                     "NCC_CPLUS_INCLUDE_PATH",
                                     "XCC_C_INCLUDE_PATH",
                                     "XCC_CPLUS_INCLUDE_PATH",
                                     "SCE_ORBIS_SDK_DIR",
                                     "SCE_PROSPERO_SDK_DIR",
                                     "LD_LIBRARY_PATH",
                                     "LD_PRELOAD"};

// These append to files, rewrite the command, stage a crash, or act when a library is loaded.
constexpr std::array unsupportedVariables{"CCC_OVERRIDE_OPTIONS",
                                          "CC_PRINT_OPTIONS",
                                          "CC_PRINT_HEADERS",
                                          "CC_PRINT_HEADERS_FORMAT",
                                          "CC_PRINT_PROC_STAT",
                                          "CC_PRINT_INTERNAL_STAT",
                                          "CC_LOG_DIAGNOSTICS",
                                          "FORCE_CLANG_DIAGNOSTICS_CRASH",
                                          "AS_SECURE_LOG_FILE",
                                          "LLVM_CPUINFO",
                                          "LLVM_OVERRIDE_PRODUCER",
                                          "DEPENDENCIES_OUTPUT",
                                          "SUNPRO_DEPENDENCIES",
                                          "GCC_COMPARE_DEBUG",
                                          "LD_AUDIT",
                                          "LD_DEBUG"};

/// Hashes the response files as they are read, and keeps pipes for the real compiler to drain.
class ResponseFileReader : public llvm::vfs::ProxyFileSystem {
public:
  Hasher hasher{"response files"};

  ResponseFileReader() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override {
    const auto status = statPath(path);
    const auto bytes = status && status->isRegular() ? orNothing(readFile(path)) : std::nullopt;
    if (!bytes)
      return std::errc::invalid_argument;
    hasher.add(*bytes);
    return ProxyFileSystem::openFileForRead(path);
  }
};

bool namesResponseFile(StringRef argument) { return argument.starts_with("@"); }

Error expandResponseFiles(Command& command) {
  llvm::SmallVector<const char*, 64> words;
  for (const std::string& argument : command.arguments) {
    if (StringRef(argument).starts_with("--rsp-quoting") || argument == "--driver-mode=cl")
      return bypassError(BypassReason::UnsupportedFlag, argument);
    words.push_back(argument.c_str());
  }
  llvm::BumpPtrAllocator allocator;
  ResponseFileReader reader;
  if (Error error = llvm::cl::ExpansionContext(allocator, llvm::cl::TokenizeGNUCommandLine, &reader)
                        .expandResponseFiles(words))
    return bypassError(BypassReason::BadCommand, llvm::toString(std::move(error)));
  if (const auto* missing = llvm::find_if(words, namesResponseFile); missing != words.end())
    return bypassError(BypassReason::BadCommand, Twine("no response file ") + *missing);
  command.arguments = std::vector<std::string>(words.begin(), words.end());
  command.responseFiles = reader.hasher.finish();
  return Error::success();
}

} // namespace

Expected<std::string> currentDirectory() {
  llvm::SmallString<256> directory;
  if (const std::error_code code = llvm::sys::fs::current_path(directory))
    return bypassError(BypassReason::BadCommand, "no working directory: " + code.message());
  return directory.str().str();
}

Expected<Command> captureCommand(const std::string& program, ArrayRef<std::string> arguments) {
  for (const char* name : unsupportedVariables)
    if (environmentValue(name))
      return bypassError(BypassReason::UnsupportedVariable, name);

  CAIRN_ASSIGN(std::string directory, currentDirectory());
  Command command{.program = program,
                  .arguments = arguments,
                  .directory = std::move(directory),
                  .variables = variablesNamed(outputVariables)};
  if (llvm::any_of(arguments, namesResponseFile))
    CAIRN_TRY(expandResponseFiles(command));
  return command;
}

bool isCommandVariable(StringRef name) {
  return name == "PWD" || llvm::is_contained(outputVariables, name) ||
         llvm::is_contained(unsupportedVariables, name);
}

ProcessSpec withoutCairn(const Command& command) {
  ProcessSpec spec{.program = command.program,
                   .arguments = {command.program},
                   .variables = command.variables,
                   .directory = command.directory};
  llvm::append_range(spec.arguments, llvm::drop_begin(command.arguments));
  llvm::append_range(spec.variables, outputVariables);
  llvm::append_range(spec.variables, unsupportedVariables);
  spec.variables.push_back("PWD=" + command.directory);
  return spec;
}

ProcessSpec throughCairn(const std::string& launcher, const Command& command) {
  ProcessSpec spec = withoutCairn(command);
  spec.program = launcher;
  spec.arguments.insert(spec.arguments.begin(), "cairn");
  llvm::append_values(spec.variables, "CAIRN_TICKETS=0",
                      std::string("CAIRN_MODE=") + nameOf(command.mode));
  return spec;
}

std::optional<StringRef> variableOf(const Command& command, StringRef name) {
  for (StringRef variable : command.variables)
    if (variable.consume_front(name) && variable.consume_front("="))
      return variable;
  return std::nullopt;
}

} // namespace cairn
