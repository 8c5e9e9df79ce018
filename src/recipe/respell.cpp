#include "recipe/respell.h"

#include "job/driver_options.h"

#include <llvm/Support/Path.h>

#include <set>

namespace cairn {
namespace {

using namespace clang::options;
using llvm::opt::Arg;
using Words = std::vector<std::string>;

bool writesSecondFile(const Arg& option) {
  return isAny(option,
               {OPT_M_Group, OPT_gsplit_dwarf, OPT_gsplit_dwarf_EQ, OPT_fmodule_output,
                OPT_fmodule_output_EQ, OPT_ftime_trace, OPT_ftime_trace_EQ, OPT_fstack_usage,
                OPT__serialize_diags, OPT_save_temps_EQ, OPT_fsave_optimization_record,
                OPT_fsave_optimization_record_EQ, OPT_foptimization_record_file_EQ}) ||
         (isAny(option, {OPT_Wp_COMMA}) && option.getNumValues() != 0 &&
          StringRef(option.getValue()).starts_with("-M"));
}

bool isLto(const Arg& option) {
  return isAny(option, {OPT_flto, OPT_flto_EQ, OPT_ffat_lto_objects, OPT_fwhole_program_vtables,
                        OPT_fvirtual_function_elimination});
}

/// Replaces inputs among the words that reach the linker, and drops the flags for its reports.
class LinkerWords {
public:
  explicit LinkerWords(const std::map<std::string, Words>& replacements)
      : replacements_(replacements) {}

  Words respell(StringRef word) {
    if (std::exchange(skipsNext_, false))
      return {};
    const auto [flag, value] = word.split('=');
    if (word.starts_with("-") && llvm::is_contained({"Map", "dependency-file"}, flag.ltrim('-'))) {
      skipsNext_ = value.empty();
      return {};
    }
    for (const auto& [path, others] : replacements_) {
      if (names(word, path)) {
        met_.insert(path);
        return others;
      }
    }
    return {word.str()};
  }

  Error checkAllMet() const {
    for (const auto& [path, others] : replacements_)
      if (!met_.contains(path))
        return makeError("the link reads " + path + ", but its command does not name it");
    return Error::success();
  }

private:
  static bool names(StringRef word, StringRef path) {
    using llvm::sys::path::remove_leading_dotslash;
    if (!word.consume_front("-l"))
      return remove_leading_dotslash(word) == remove_leading_dotslash(path);
    const StringRef file = llvm::sys::path::filename(path);
    return word.consume_front(":")
               ? file == word
               : file == ("lib" + word + ".a").str() || file == ("lib" + word + ".so").str();
  }

  const std::map<std::string, Words>& replacements_;
  std::set<std::string> met_;
  bool skipsNext_ = false;
};

} // namespace

std::optional<std::string> findFlag(const Command& command, ArrayRef<StringRef> starts) {
  for (const StringRef word : command.arguments)
    if (llvm::any_of(starts, [&](StringRef start) { return word.starts_with(start); }))
      return word.str();
  return std::nullopt;
}

Expected<Command> respell(const Command& command, Respelling respelling) {
  CAIRN_ASSIGN(const llvm::opt::InputArgList options, parseDriverOptions(command.arguments));
  Command result{command.program, {command.program}, command.directory, command.variables};
  for (const auto& [option, words] :
       withSpellings(options, ArrayRef(command.arguments).drop_front())) {
    if (isAny(option, {OPT_o}))
      continue;
    if (const auto others = respelling(option))
      llvm::append_range(result.arguments, *others);
    else
      llvm::append_range(result.arguments, words);
  }
  return result;
}

Expected<Command> withoutOptions(const Command& command, function_ref<bool(const Arg&)> isDropped) {
  return respell(command, [&](const Arg& option) {
    return isDropped(option) ? std::optional(Words()) : std::nullopt;
  });
}

Expected<Command> bareCompile(const Command& compile) {
  const bool namesHeader = llvm::is_contained(compile.arguments, "-include");
  bool skipsNext = false;
  return withoutOptions(compile, [&](const Arg& option) {
    if (namesHeader && isAny(option, {OPT_Xclang})) {
      const bool isFlag = StringRef(option.getValue()) == "-include-pch";
      if (std::exchange(skipsNext, isFlag) || isFlag)
        return true;
    }
    return writesSecondFile(option) || isLto(option);
  });
}

Expected<Command> bareLink(const Recipe& recipe, const std::map<std::string, Words>& replacements) {
  LinkerWords linker(replacements);
  CAIRN_ASSIGN(Command link, respell(recipe.link, [&](const Arg& option) -> std::optional<Words> {
                 if (isAny(option, {OPT_INPUT}))
                   return linker.respell(option.getValue());
                 if (isAny(option, {OPT_l}))
                   return linker.respell(std::string("-l") + option.getValue());
                 if (!isAny(option, {OPT_Wl_COMMA, OPT_Xlinker}))
                   return writesSecondFile(option) ? std::optional(Words()) : std::nullopt;
                 Words words;
                 for (const char* value : option.getValues())
                   for (std::string& word : linker.respell(value))
                     llvm::append_values(words, "-Xlinker", std::move(word));
                 return words;
               }));
  CAIRN_TRY(linker.checkAllMet());
  return link;
}

} // namespace cairn
