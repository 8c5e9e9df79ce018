# complete.zsh FOLDER LINE: prints LINE as an interactive zsh completes it, with FOLDER in its fpath.
zmodload zsh/zpty
zpty shell TERM=dumb zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D"
zpty -w shell 'show() { print -r "<${BUFFER}>" done; exit }; zle -N show; bindkey "^T" show'
zpty -w shell 'print -r ready$?'
zpty -r shell output '*ready0*'
zpty -w -n shell "$2"$'\t\C-T'
zpty -r shell output '*> done*'
print -r -- ${${output##*<}%%> done*}
