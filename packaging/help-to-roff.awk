# Turns CLI11's help for one command, escaped already, into a subsection of a man page.

function print_text(line) {
  if (line ~ /^ /)
    print ".br\n\\&" line "\n.br"
  else if (line != "")
    print line
}

/^Usage:/ {
  print ".SS " substr($0, 8)
  if (summary[lines] !~ /[.:]$/ && summary[lines] !~ /^ /)
    summary[lines] = summary[lines] "."
  for (i = 1; i <= lines; i++)
    print_text(summary[i])
  begun = 1
  next
}
!begun { if ($0 != "") summary[++lines] = $0; next }
/^$/ { listing = 0; parted = 1; next }
/^(Options|Positionals):$/ { listing = 1; next }
listing && /^  \\-h,/ { next }
listing && /^  [^ ]/ {
  entry = substr($0, 3)
  gap = match(entry, /  +/)
  term = gap ? substr(entry, 1, gap - 1) : entry
  meaning = gap ? substr(entry, gap + RLENGTH) : ""
  if (term !~ /^\\-/)
    sub(/ TEXT/, "", term)
  gsub(/,/, ", ", term)
  print ".TP\n\\fB" term "\\fR"
  print_text(meaning)
  next
}
listing { sub(/^ +/, "\\\\\\&"); print; next }
{
  if (parted)
    print ".PP"
  parted = 0
  print_text($0)
}
