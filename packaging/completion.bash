# Bash completion for snowface. Commands and flags come from its own help, so they are never stale.
_snowface() {
	local current=${COMP_WORDS[COMP_CWORD]} words
	if [[ $current == -* ]]; then
		words=$("$1" "${COMP_WORDS[@]:1:COMP_CWORD>1}" --help 2>/dev/null | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
	elif ((COMP_CWORD == 1)); then
		words=$("$1" --help 2>/dev/null | sed -nE '/^Commands:/,$ s/^  ([a-z-]+).*/\1/p')
	fi
	mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$current")
}
complete -o default -F _snowface snowface
