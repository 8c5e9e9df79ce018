# shellcheck shell=bash
# Completion for bash. Commands and options are read from cairn's own help.

# _cairn_listed SECTION [COMMAND...]: the names in that section of the command's help.
_cairn_listed() {
  "$program" "${@:2}" --help 2>/dev/null | awk -v wanted="$1" '
    /^Usage:/ { begun = 1 }
    /^[^ ]/ { section = $0 }
    begun && /^  [^ ]/ && (wanted == "options" ? /^  -/ : section == "Subcommands:") {
      gsub(",", "\n", $1)
      print $1
    }'
}

_cairn() {
  local program=${1/#\~/$HOME} current=$2 command=() index names
  for ((index = 1; index < COMP_CWORD; index++)); do
    _cairn_listed commands "${command[@]}" | grep -qxFe "${COMP_WORDS[index]}" || break
    command+=("${COMP_WORDS[index]}")
  done

  # A compiler's command, or a generator's, is completed as it would be by itself.
  local wrapped=
  if ((${#command[@]} == 0 && COMP_CWORD > 1)); then wrapped=1; fi
  for ((; index < COMP_CWORD; index++)); do
    if [[ ${COMP_WORDS[index]} == -- ]]; then
      [[ ${command[*]} == exec ]] || return 0
      wrapped=$((index + 1))
      break
    fi
  done
  if [[ -n $wrapped ]]; then
    if declare -F _command_offset >/dev/null; then _command_offset "$wrapped"; fi
    return 0
  fi

  if [[ $current == -* ]]; then
    names=$(_cairn_listed options "${command[@]}")
  else
    names=$(_cairn_listed commands "${command[@]}")
    if ((COMP_CWORD == 1)); then
      names+=$'\n'$(compgen -c -- "$current" | grep -xE '(cc|gcc|[cg]\+\+|clang(\+\+)?)(-[0-9]+)?')
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$names" -- "$current")
}

complete -o default -F _cairn cairn
