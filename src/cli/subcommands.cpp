#include "cli/subcommands.h"

#include "cli/exec.h"
#include "cli/inspect.h"
#include "cli/maintain.h"
#include "cli/materialize.h"
#include "cli/run.h"
#include "cli/start_tuner.h"
#include "cli/stats.h"
#include "job/claim.h"
#include "job/outputs.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace cairn {
namespace {

constexpr int usageStatus = 2;

constexpr auto names =
    std::to_array<StringRef>({"check", "clear", "config", "exec", "explain", "gc", "help",
                              "materialize", "run", "server", "show", "stats", "tune"});

constexpr const char* description =
    R"(cairn makes C and C++ builds faster, with the compiler's exact output.

To compile and link through it, put it before the compiler:
  cairn clang++-22 -O2 -c main.cc
  make CC="cairn clang-22" CXX="cairn clang++-22"
  cmake -DCMAKE_C_COMPILER_LAUNCHER=cairn -DCMAKE_CXX_COMPILER_LAUNCHER=cairn \
        -DCMAKE_C_LINKER_LAUNCHER=cairn -DCMAKE_CXX_LINKER_LAUNCHER=cairn ...
or link to it under the compiler's name, early on PATH.
)";

constexpr const char* footer =
    "Settings are CAIRN_* variables or keys of a config file; 'cairn config' lists them.";

/// What the command line chose.
struct Choice {
  std::function<Error(const Settings&)> action;
  std::string operand;
  std::string output;
  StatsOptions stats;
  Generator generator;
  RunOptions run;
  tune::Request tuning;
};

void defineExec(CLI::App& app, Generator& generator) {
  CLI::App& exec = *app.add_subcommand("exec", "Run a generator, or reuse what it wrote before");
  exec.footer("The command follows \"--\". Its stdin is empty, and only what is declared here "
              "counts as read.");
  exec.add_option("--input", generator.inputs, "Files or folders that the command reads");
  exec.add_option("--depfile", generator.depfile, "Where it lists more files that it read");
  exec.add_option("--output", generator.outputs, "Files that it writes")->required();
  exec.callback([&generator] {
    if (generator.arguments.empty())
      throw CLI::RequiredError("A command after --");
  });
}

void defineRun(CLI::App& app, RunOptions& options) {
  CLI::App& run = *app.add_subcommand("run", "Run C and C++ sources, with no build");
  run.footer("Give clang's flags and the sources, or a program that was linked through cairn. The "
             "program's arguments follow \"--\".");
  run.add_flag("--watch", options.watch, "Put each saved change into the running program");
  CLI::Option* on =
      run.add_option("--on", options.on, "Run it through this command, such as 'ssh HOST'")
          ->check([](const std::string& command) { return command.empty() ? "is empty" : ""; });
  run.add_flag("--sandbox", options.sandbox,
               "Run it with no network, and only this folder in sight, read-only")
      ->excludes(on);
}

void defineTune(CLI::App& command, tune::Request& request) {
  command.add_option("PROGRAM", request.program, "A program that was built through cairn")
      ->required();
  command.add_option("-o", request.output, "Where to write the copy")->required();
  command.add_option(
      "--train", request.training,
      "A shell command that gives the program typical work; {} stands for the program");
  command.add_option("--report", request.report, "An HTML file for the report and its heat map");
}

void define(CLI::App& app, Choice& choice) {
  const auto add = [&](CLI::App& parent, const char* name, const char* help,
                       decltype(Choice::action) action) {
    return parent.add_subcommand(name, help)->callback([&choice, action = std::move(action)] {
      choice.action = action;
    });
  };
  const auto withOperand = [&](Error (*action)(const Settings&, StringRef)) {
    return [&choice, action](const Settings& settings) { return action(settings, choice.operand); };
  };

  CLI::App* stats =
      add(app, "stats", "Show what was reused, the time saved and each bypass reason",
          [&](const Settings& settings) { return printStats(settings, choice.stats); });
  stats->add_flag("--json", choice.stats.json, "Print one JSON object");
  stats->add_flag("--zero", choice.stats.zero, "Set the counters to zero after printing them");
  add(app, "explain", "Say why the last job for an output missed", withOperand(explainOutput))
      ->add_option("OUTPUT", choice.operand, "An output file; by default that of the last miss");
  add(app, "show", "Print a stored object, key or job", withOperand(show))
      ->add_option("ID|OUTPUT", choice.operand, "A cairn:// id, or an output file")
      ->required();
  defineExec(app, choice.generator);
  defineRun(app, choice.run);
  CLI::App* ticket = add(app, "materialize", "Turn a ticket into an ordinary object",
                         [&](const Settings& settings) {
                           return materialize(settings, choice.operand, choice.output);
                         });
  ticket->add_option("TICKET", choice.operand, "A ticket, or an archive of them")->required();
  ticket->add_option("-o", choice.output, "Where to write it; by default in the ticket's place");
  defineTune(*add(app, "tune", "Make a faster, denser copy of a program",
                  [&](const Settings&) { return startTuner(choice.tuning); }),
             choice.tuning);
  add(app, "gc", "Trim the store to its size limit", collectGarbage);
  add(app, "check", "Verify the store and repair it", withOperand(check))
      ->add_option("OUTPUT", choice.operand,
                   "Instead, compile this output again from the store alone and compare");
  add(app, "clear", "Empty the store", clear);
  add(app, "config", "Show each setting and where it comes from", printConfig);

  CLI::App& server =
      *app.add_subcommand("server", "The background server, which starts and ends by itself")
           ->require_subcommand(1);
  add(server, "status", "Show whether it runs, and its checkpoints", printServerStatus);
  add(server, "stop", "End it, once its uploads are done", stopServer);
}

} // namespace

bool isSubcommand(StringRef word) {
  return word.starts_with("-") || llvm::is_contained(names, word);
}

int runSubcommand(int argc, char** argv) {
  CLI::App app(description, "cairn");
  app.set_version_flag("--version", "cairn " CAIRN_VERSION " (with clang " LLVM_VERSION_STRING ")");
  app.require_subcommand(0, 1);
  Choice choice;
  define(app, choice);
  app.footer(footer);
  if (argc == 2 && StringRef(argv[1]) == "help")
    return app.exit(CLI::CallForHelp());
  // A generator's command and clang's flags are not for this parser.
  const std::vector<std::string> words(argv, argv + argc);
  std::vector<std::string> own = words;
  if (const auto dashes = llvm::find(own, "--"); dashes != own.end() && own[1] == "exec") {
    choice.generator.arguments.assign(dashes + 1, own.end());
    own.erase(dashes, own.end());
  } else if (argc > 1 && own[1] == "run") {
    takeRunWords(own, choice.run);
  }
  try {
    app.parse(static_cast<int>(own.size()), toArgv(own).data());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : usageStatus;
  }
  if (app.got_subcommand("exec"))
    return execGenerator(std::move(choice.generator), words);
  if (app.got_subcommand("run"))
    return runProgram(std::move(choice.run));
  if (!choice.action) {
    llvm::errs() << app.help();
    return usageStatus;
  }

  // A setting that cannot be read may be the very folder or limit that the command would act on.
  const Settings settings = loadSettings();
  awaitBackground(settings.folder);
  Error error = settings.problem && (app.got_subcommand("gc") || app.got_subcommand("clear"))
                    ? Error::success()
                    : choice.action(settings);
  if (settings.problem)
    error = llvm::joinErrors(
        std::move(error), makeError(*settings.problem + "; until it is mended, nothing is cached"));
  llvm::outs().flush();
  const int status = error ? failureStatus : 0;
  llvm::handleAllErrors(std::move(error),
                        [](const llvm::ErrorInfoBase& info) { printMessage(info.message()); });
  return status;
}

} // namespace cairn
