#include "jit/loose_sources.h"

#include "job/driver_options.h"
#include "job/outputs.h"
#include "recipe/respell.h"

#include <llvm/Support/Path.h>

namespace cairn::jit {
namespace {

using namespace clang::options;
using llvm::opt::Arg;
using Words = std::vector<std::string>;

struct LooseSource {
  std::string path;
  std::string language; ///< As -x has it, if it does.

  bool isCxx() const {
    return language.empty() ? llvm::is_contained({".C", ".cc", ".CC", ".cp", ".cpp", ".CPP", ".cxx",
                                                  ".CXX", ".c++", ".C++", ".ii"},
                                                 llvm::sys::path::extension(path))
                            : StringRef(language).starts_with("c++");
  }
  bool isCompiled() const {
    return !language.empty() || isCxx() ||
           llvm::is_contained({".c", ".i", ".s", ".S"}, llvm::sys::path::extension(path));
  }
};

bool isForLinker(const Arg& option) {
  return option.getOption().hasFlag(LinkerInput) ||
         isAny(option, {OPT_INPUT, OPT_Link_Group, OPT_fuse_ld_EQ});
}

/// One list of flags serves C and C++, so each gets only its own -std.
Expected<Command> compileOf(const Command& driver, const LooseSource& source, bool isMixed) {
  const auto isDropped = [&](const Arg& option) {
    const bool isOtherStandard = isMixed && isAny(option, {OPT_std_EQ}) &&
                                 StringRef(option.getValue()).contains("++") != source.isCxx();
    return isOtherStandard || isForLinker(option) || isAny(option, {OPT_x});
  };
  CAIRN_ASSIGN(Command compile, withoutOptions(driver, isDropped));
  if (!source.language.empty())
    llvm::append_values(compile.arguments, "-x", source.language);
  llvm::append_values(compile.arguments, "-c", source.path);
  return compile;
}

void addFlags(Recipe& recipe, const Words& compileFlags, const Words& linkFlags) {
  llvm::append_range(recipe.link.arguments, linkFlags);
  for (Recipe::Input& input : recipe.inputs) {
    for (LinkedPart& part : input.parts)
      if (part.compile)
        llvm::append_range(part.compile->command.arguments, compileFlags);
    for (Recipe& library : input.library)
      addFlags(library, compileFlags, linkFlags);
  }
}

/// Edits to their sources would otherwise seem to be ignored.
void warnOfUnknownObjects(const Recipe& recipe) {
  const auto warn = [](const Twine& object) {
    printMessage(object + " was not compiled through cairn, and is linked as it is");
  };
  for (const StringRef word : recipe.link.arguments) {
    const auto isNamed = [&](const Recipe::Input& input) {
      return llvm::sys::path::remove_leading_dotslash(input.path) ==
             llvm::sys::path::remove_leading_dotslash(word);
    };
    if (word.ends_with(".o") && !word.starts_with("-") && llvm::none_of(recipe.inputs, isNamed))
      warn(word);
  }
  for (const Recipe::Input& input : recipe.inputs) {
    for (const LinkedPart& part : input.parts)
      if (!part.compile)
        warn(input.path + "(" + part.member + ")");
    for (const Recipe& library : input.library)
      warnOfUnknownObjects(library);
  }
}

Expected<Recipe> recipeOfProgram(Workspace& space, const Command& driver, const std::string& path) {
  CAIRN_ASSIGN(Recipe recipe, findRecipe(space, path));
  if (recipe.inputs.empty())
    return makeError("none of the objects of " + path +
                     " was compiled through cairn, so its sources are not known; compile them with "
                     "cairn before the compiler");
  warnOfUnknownObjects(recipe);
  const auto flagsWithout = [&](function_ref<bool(const Arg&)> isDropped) -> Expected<Words> {
    CAIRN_ASSIGN(const Command kept, withoutOptions(driver, isDropped));
    return Words(kept.arguments.begin() + 1, kept.arguments.end());
  };
  CAIRN_ASSIGN(const Words compileFlags, flagsWithout(isForLinker));
  CAIRN_ASSIGN(const Words linkFlags,
               flagsWithout([](const Arg& option) { return isAny(option, {OPT_INPUT}); }));
  addFlags(recipe, compileFlags, linkFlags);
  return recipe;
}

} // namespace

Expected<Recipe> recipeOf(Workspace& space, const Command& driver) {
  CAIRN_ASSIGN(const llvm::opt::InputArgList options, parseDriverOptions(driver.arguments));
  if (const Arg* stop =
          options.getLastArg(OPT_c, OPT_S, OPT_E, OPT_o, OPT_fsyntax_only, OPT_shared))
    return makeError("'cairn run' writes no file, so it takes no " + stop->getSpelling());
  std::vector<LooseSource> inputs;
  StringRef language;
  for (const Arg* option : options.filtered(OPT_x, OPT_INPUT)) {
    const StringRef value = option->getValue();
    if (isAny(*option, {OPT_x}))
      language = value == "none" ? "" : value;
    else
      inputs.push_back({value.str(), language.str()});
  }
  if (llvm::any_of(inputs, [](const LooseSource& input) { return input.path == "-"; }))
    return makeError("stdin belongs to the program; give the source as a file");
  if (llvm::none_of(inputs, std::mem_fn(&LooseSource::isCompiled))) {
    if (inputs.size() != 1)
      return makeError("name the sources, or one program; the program's arguments follow '--'");
    return recipeOfProgram(space, driver, inputs.front().path);
  }

  llvm::erase_if(inputs, std::not_fn(&LooseSource::isCompiled));
  const bool hasCxx = llvm::any_of(inputs, std::mem_fn(&LooseSource::isCxx));
  const bool isMixed = hasCxx && !llvm::all_of(inputs, std::mem_fn(&LooseSource::isCxx));
  Recipe recipe;
  CAIRN_ASSIGN(recipe.link,
               withoutOptions(driver, [](const Arg& option) { return isAny(option, {OPT_x}); }));
  llvm::append_values(recipe.link.arguments, "-o",
                      llvm::sys::path::stem(inputs.front().path).str());
  if (hasCxx)
    recipe.link.program += "++";
  for (const LooseSource& source : inputs) {
    CAIRN_ASSIGN(Command compile, compileOf(driver, source, isMixed));
    recipe.inputs.push_back(
        {.path = source.path, .parts = {{.compile = LinkedPart::Compile{std::move(compile)}}}});
  }
  return recipe;
}

} // namespace cairn::jit
