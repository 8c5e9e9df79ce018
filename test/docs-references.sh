#!/usr/bin/env bash
# The manual's links, commands, options and settings exist, and it leaves none of cairn's out.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$TEST_DIR/.."
pages=(README.md CHANGELOG.md docs/*.md)

anchors() { sed -n 's/^#\+ //p' "$1" | tr -d '`,:.()' | tr 'A-Z ' 'a-z-'; }
for page in "${pages[@]}"; do
  while IFS='#' read -r file anchor; do
    target=$(dirname "$page")/${file:-${page##*/}}
    [[ -e $target ]] || fail "$page links to $file, which does not exist"
    [[ -z $anchor ]] || grep -qxFe "$anchor" <<<"$(anchors "$target")" ||
      fail "$page links to #$anchor, which $target lacks"
  done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
  [[ $page != docs/* ]] || grep -qF "($page)" README.md || fail "the README does not list $page"
done

# Commands in running text and tables have placeholders, so only their words are checked.
while read -ra words; do
  help=$(cairn --help)
  grep -qE "^  ${words[1]} " <<<"$help" || type -P "${words[1]}" >/dev/null ||
    fail "there is no such command: ${words[*]}"
  grep -qE "^  ${words[1]} " <<<"$help" || continue
  help=$(cairn "${words[1]}" --help)
  for word in "${words[@]:2}"; do
    [[ $word != -- ]] || break
    [[ $word != --* ]] || contains "$help" "${word%%=*}"
  done
done < <(grep -ohP '\x60\Kcairn [a-z][^\x60]*' "${pages[@]}" | tr -d '[]' | sort -u)

for command in $(cairn --help | sed -n '/^Subcommands:/,/^$/s/^  \([^ ]\+\).*/\1/p'); do
  grep -q "^| \`cairn ${command}[ \`]" docs/usage.md || fail "docs/usage.md lacks cairn $command"
done
equal "$(grep -oP '^\| `CAIRN_\K\w+' docs/settings.md | tr '[:upper:]' '[:lower:]')" \
  "$(cairn config | awk '$2 == "=" { print $1 }')"

export PYTHONDONTWRITEBYTECODE=1
while read -ra words; do
  python3 -c 'from bench.__main__ import parse_arguments; parse_arguments()' "${words[@]:1}"
done < <(grep -ohP 'bench/run [^`]+' docs/*.md)
python3 -m bench.chart | cmp - docs/edits.svg || fail "the chart is outdated; see bench/chart.py"
