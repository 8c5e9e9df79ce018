#compdef cairn
# Completion for zsh. Commands and options are read from cairn's own help.

local program=${(Q)~words[1]} line section name
local -a command subcommands flags expl match mbegin mend
local -i index=2 ret=1

while true; do
  subcommands=() flags=() section=
  # A description that starts on a line of its own is joined to its entry.
  for line in ${(f)"${${$($program $command --help 2>/dev/null)#*Usage:}//$'\n'    /    }"}; do
    [[ $line == [^\ ]* ]] && section=$line
    [[ $line == (#b)'  '([^\ ]##)(\ [^\ ]##)#\ #(*) ]] || continue
    for name in ${(s:,:)match[1]}; do
      [[ $name == -* ]] && flags+=("$name:$match[3]")
      [[ $section == Subcommands: ]] && subcommands+=("$name:$match[3]")
    done
  done
  (( index < CURRENT && ${${(@)subcommands%%:*}[(Ie)$words[index]]} )) || break
  command+=($words[index++])
done

local -i dashes=${words[(i)--]}
if (( $#command == 0 && CURRENT > 2 )); then
  shift words && (( CURRENT-- ))
  _normal && ret=0
elif (( dashes < CURRENT )) && [[ $command == exec ]]; then
  shift $dashes words && (( CURRENT -= dashes ))
  _normal && ret=0
elif (( dashes > CURRENT - 1 )) && [[ $PREFIX == -* ]]; then
  _describe -t options option flags && ret=0
elif (( $#subcommands )); then
  _describe -t commands command subcommands && ret=0
  (( CURRENT == 2 )) && _wanted compilers expl compiler \
    compadd -- ${(k)commands[(I)(cc|gcc|[cg]++|clang|clang++)(|-<->)]} && ret=0
else
  _files && ret=0
fi
return ret
