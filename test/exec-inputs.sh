#!/usr/bin/env bash
# What `cairn exec` keys on, and what it refuses to store.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

# runs OUTCOME ARGS...: the outcome, or the reason of a bypass.
runs() {
  rm -f "$TOP/log"
  CAIRN_LOG=$TOP/log cairn exec "${@:2}" >"$TOP/stdout" 2>"$TOP/stderr" || true
  equal "$(logged '.reason // .outcome')" "$1"
}

# shellcheck disable=SC2016
put generate '#!/usr/bin/env bash' 'echo out; echo err >&2; mkdir -p made' \
  'cat in "a b" - >made/out; echo "${MOOD:-}" >>made/out; chmod +x made/out' \
  'echo "made/out: a\\ b" >out.d'
chmod +x generate
put in 1
put 'a b' 2
job=(--input in --depfile out.d --output made/out -- ./generate)
runs miss "${job[@]}" <<<'not for the generator'
rm -r made out.d
runs hit "${job[@]}"
equal "$(<made/out) $(<out.d) $(<"$TOP/stdout") $(<"$TOP/stderr")" $'1\n2 made/out: a\\ b out err'
equal "$(stat -c %a made/out out.d)" $'755\n644'
touch in 'a b'
OLDPWD=/ SHLVL=9 runs hit "${job[@]}"
for file in in 'a b' generate; do
  echo '# more' >>"$file"
  runs miss "${job[@]}"
  contains "$(cairn explain made/out)" "$file changed"
done
MOOD=secret runs miss "${job[@]}"
contains "$(cairn explain made/out)" 'variables added: MOOD='
[[ $(cairn show made/out) != *secret* ]] || fail 'a value was stored'
runs miss "${job[@]}" argument
mkdir bin
cp "$BASH" bin
PATH=$PWD/later:$PATH runs miss "${job[@]}"
mv bin later
PATH=$PWD/later:$PATH runs miss "${job[@]}"

# The program's libraries, also one that appears earlier on its run path.
put tool.c '#include <stdio.h>' 'int value(void);' \
  'int main(void) { fprintf(fopen("number", "w"), "%d", value()); }'
library() { gcc -shared -xc - -o "$1/libvalue.so" <<<"int value(void) { return $2; }"; }
mkdir first second
library second 1
gcc tool.c -Lsecond -lvalue -o tool "-Wl,-rpath,\$ORIGIN/first:\$ORIGIN/second"
runs miss --output number -- ./tool
runs hit --output number -- ./tool
for folder in second first; do
  library $folder ${#folder}
  runs miss --output number -- ./tool
  equal "$(<number)" ${#folder}
done

put tree/deep/file 1
job=(--input tree --input optional --output list -- sh -c 'grep -r . tree >list')
runs miss "${job[@]}"
runs hit "${job[@]}"
for file in tree/deep/file tree/deep/new optional; do
  put $file 2
  runs miss "${job[@]}"
done

runs input_changed --input in --output copy -- sh -c 'cp in copy; echo >>in'
runs input_changed --depfile copy.d --output copy -- sh -c 'echo copy: in >copy.d; echo >copy; echo >>in'
runs untracked_input --depfile copy.d --output copy -- sh -c 'echo no rule | tee copy >copy.d'
runs output_error --output never -- true
runs special_output --output /dev/null -- true
for _ in 1 2; do runs miss --output copy -- sh -c 'echo >copy; exit 3'; done
equal "$(logged .exit_code)" 3

# An output that the command leaves as it is counts as an input.
job=(--output copy -- sh -c 'test -e copy || echo fresh >copy')
runs miss "${job[@]}"
runs hit "${job[@]}"
rm copy
runs miss "${job[@]}"
equal "$(<copy)" fresh

# Once it has been seen to do so, a hit on an earlier result leaves that output alone too.
job=(--input note --output spared -- sh -c 'test -e spared || echo same >spared')
for note in 1 2; do
  put note $note
  runs miss "${job[@]}"
done
put note 1
touch -d 2020-01-01 spared
runs hit "${job[@]}"
equal "$(date -r spared +%Y)" 2020

# Streams that lead to one place keep their order, and those that do not stay apart.
job=(--output talk -- sh -c 'echo 1; echo 2 >&2; echo 3; echo >talk')
for outcome in miss hit; do
  runs $outcome "${job[@]}"
  equal "$(<"$TOP/stdout") $(<"$TOP/stderr")" $'1\n3 2'
  rm "$TOP/log" talk
  CAIRN_LOG=$TOP/log cairn exec "${job[@]}" >"$TOP/both" 2>&1
  equal "$(logged .outcome) $(<"$TOP/both")" "$outcome "$'1\n2\n3'
  equal "$(on_terminal "$CAIRN" exec "${job[@]}")" "$(on_terminal "${job[@]:3}")"
done

for outcome in miss hit; do
  rm "$TOP/log"
  # shellcheck disable=SC2094
  CAIRN_LOG=$TOP/log cairn exec --input in 'a b' --output joined -- cat -n -- in 'a b' >joined
  equal "$(logged .outcome) $(<joined)" "$outcome $(cat -n in 'a b')"
done

equal "$(CAIRN_DISABLE=1 cairn exec --output x -- cat <<<input)" ''
status=0
cairn exec -- true 2>message || status=$?
equal "$status $(head -n 1 message)" '2 --output is required'
cairn exec --output x true 2>message || true
contains "$(<message)" 'A command after -- is required'
cairn exec --output x -- no-such-program 2>message || status=$?
equal $status 127
