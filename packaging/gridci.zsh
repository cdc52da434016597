#compdef gridci gridci-runner
# Completion for zsh. The program itself says what can follow.

local -a lines offers
local line
lines=(${(f)"$(${(Q)words[1]} _complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
for line in $lines; do
    offers+=("${${line%%$'\t'*}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}")
done
if (($#offers)); then
    _describe gridci offers
else
    _files
fi
