#!/usr/bin/env bash
# An installed cairn needs nothing of its build, and its links, man page and completions work.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/installed.sh
. "$TEST_DIR/installed.sh"

equal "$(comm -23 <(ls "$BUILD/lib/cairn") <(ls "$PREFIX/lib/cairn"))" ''
[[ ! -d $ROOT/include ]] || diff -r "$ROOT/include" "$PREFIX/include"
mv "$PREFIX" "$TOP/moved"
PREFIX=$TOP/moved
CAIRN=$PREFIX/bin/cairn
PATH=$PREFIX/bin:$PATH

put a.cc '#include <utility>' 'int main() {}'
settle
cached clang++-22 -c a.cc
echo 'int edited;' >>a.cc
resumes clang++-22 -c a.cc
cached clang++-22 a.o -o a
mkdir "$TOP/remote"
for compiler in clang++-22 g++; do
  CAIRN_SERVER=0 CAIRN_REMOTE=file://$TOP/remote \
    strace -f -e trace=%file -o "$TOP/calls" "$CAIRN" $compiler -O1 -c a.cc
  contains "$(<"$TOP/calls")" "$PREFIX/lib/cairn/cairn-courier"
  reached=$(grep -F "\"$ROOT/" "$TOP/calls" || true)
  if [[ -v SANITIZED ]]; then # A sanitizer checks the folders on the way to its reports.
    reached=$(grep -vF -e "\"$BUILD\"" -e "\"${BUILD%/*}\"" <<<"$reached" || true)
  fi
  [[ -z $reached ]] || fail "it reached into the checkout: $reached"
done
equal "$(counter bypasses)" 0

# There is a link for each compiler on PATH, and for nothing else.
links=$PREFIX/lib/cairn/bin
for name in cc c++ gcc g++ clang-22 clang++-22; do
  equal "$(PATH=$links:$PATH "$name" --version)" "$("$name" --version)"
done
cairn stats --zero >/dev/null
for _ in 1 2; do PATH=$links:$PATH g++ -c a.cc; done
equal "$(counter misses) $(counter hits)" '1 1'
mkdir 'new tools'
for name in arm-none-eabi-gcc gcc-99 gcc-ar-99 clang-tidy-99; do ln -s /bin/true "new tools/$name"; done
before=$(ls "$links")
PATH="$links:$PWD/new tools:$PATH" "$links/../update-links"
equal "$(comm -3 <(echo "$before") <(ls "$links") | xargs)" 'arm-none-eabi-gcc gcc-99'
PATH=$links:$PATH "$links/../update-links"
equal "$(ls "$links")" "$before"
"$links/../update-links" --remove
equal "$(ls "$links")" ''

# in_bash WORD..., in_zsh WORD...: what the last word may be completed to.
in_bash() {
  bash -c '. /usr/share/bash-completion/bash_completion; . "$0"
    COMP_WORDS=(cairn "$@") COMP_CWORD=$# COMP_LINE="cairn $*"
    COMP_POINT=${#COMP_LINE}
    _cairn cairn "${!#}"; echo "${COMPREPLY[*]}"' \
    "$PREFIX/share/bash-completion/completions/cairn" "$@" 2>/dev/null
}
in_zsh() { zsh -f "$TEST_DIR/complete.zsh" "$PREFIX/share/zsh/site-functions" "cairn $*"; }

page=$PREFIX/share/man/man1/cairn.1
mandoc -T lint -W error "$page"
manual=$(mandoc -T ascii -O width=1000 "$page" | sed 's/.\x08//g')
for command in $(cairn --help | sed -n '/^Subcommands:/,/^$/s/^  \([^ ]\+\).*/\1/p'); do
  contains "$manual" "   cairn $command"
  contains "$(in_bash "${command:0:2}")" "$command"
  offered=$(in_bash "$command" -)
  for option in $(cairn "$command" --help | grep -oP '^  (-\w,)?\K--[\w-]+'); do
    contains "$manual" "$option"
    contains "$offered" "$option"
  done
done
for key in $(cairn config | awk '$2 == "=" { print $1 }'); do contains "$manual" "CAIRN_${key^^}"; done

equal "$(in_bash server st)" 'status stop'
contains "$(in_bash clang++)" clang++-22
contains "$(in_bash exec --output a -- mando)" mandoc
contains "$(in_zsh mater)" 'cairn materialize'
contains "$(in_zsh stats --z)" 'cairn stats --zero'
contains "$(in_zsh server sto)" 'cairn server stop'
contains "$(in_zsh explain a.c)" 'cairn explain a.cc'
contains "$(in_zsh clang++-2)" 'cairn clang++-22'
contains "$(in_zsh g++ -c a.c)" 'cairn g++ -c a.cc'
contains "$(in_zsh exec --output a -- mando)" ' -- mandoc'
