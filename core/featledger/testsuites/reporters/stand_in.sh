# Starts a program so that its tests are reported. It stands first on PATH under the program's name, or is
# given the program as its first argument. Bash runs it, since dash drops variables with names like `A-B`.
if [[ $0 == */stand_in.sh ]]; then
    program=$1 folder=${0%/*}
    shift
else
    program=${0##*/} folder=${0%/bin/*}
fi

# We leave PATH, or a version manager that looks there for the real program would find us again.
rest=:$PATH:
while [[ $rest == *":$folder/bin:"* ]]; do
    rest=${rest/":$folder/bin:"/:}
done
rest=${rest#:}
PATH=${rest%:}

if ! type -P "$program" >/dev/null; then
    [[ $0 == */stand_in.sh ]] && exec "$BASH" -c '"$@"' bash "$program" # for the shell's own complaint
    # The caller found us on PATH, and then changed it.
    program=$(<"$folder/real-$program")
fi

case $FEATLEDGER_NO_REPORT in 1* | *"$folder"*) exec "$program" "$@" ;; esac

preload="--require \"$folder/preload.cjs\""
case "${program##*/} $* $NODE_OPTIONS " in
"node"*" --permission "* | "node"*" --experimental-permission "*) # it may not read our files
    NODE_OPTIONS=${NODE_OPTIONS//"$preload"/}
    ;;
# A script may have replaced the variable that loads our reporter.
"node "*) [[ $NODE_OPTIONS == *"$folder"* ]] || export NODE_OPTIONS="$NODE_OPTIONS $preload" ;;
"pytest "*) export PYTHONPATH="$folder${PYTHONPATH:+:$PYTHONPATH}" ;;
*" test "* | "cargo"*" t "*) exec "$(<"$folder/python")" -I -S "$folder/featledger_compiled.py" "$program" "$@" ;;
esac
exec "$program" "$@"
