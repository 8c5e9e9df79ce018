# Writes the definition of functionModeRevision(), from the contents of the files in SOURCES:
#
#   cmake -DSOURCES=FILE;... -DOUTPUT=FILE -P function_mode_revision.cmake

set(sums)
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} sum)
  string(APPEND sums ${sum})
endforeach()
string(SHA256 digest "${sums}")

file(WRITE ${OUTPUT} "#include \"job/fragments.h\"
llvm::StringRef cairn::functionModeRevision() { return \"function mode ${digest}\"; }
")
