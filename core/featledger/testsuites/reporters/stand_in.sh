#!/bin/sh
# Stands first on PATH under a program's name, and starts the real one so that its tests are reported.
name=${0##*/} folder=${0%/bin/*}

# We leave PATH, or a version manager that looks there for the real program would find us again.
rest=:$PATH:
while :; do
    case $rest in
    *":$folder/bin:"*) rest=${rest%%":$folder/bin:"*}:${rest#*":$folder/bin:"} ;;
    *) break ;;
    esac
done
rest=${rest#:}
PATH=${rest%:}

case $FEATLEDGER_NO_REPORT in 1* | *"$folder"*) exec "$name" "$@" ;; esac

# A script may have replaced the variable that loads our reporter.
case "$name $* " in
"node "*)
    case $NODE_OPTIONS in
    *"$folder"*) ;;
    *) export NODE_OPTIONS="$NODE_OPTIONS --require \"$folder/preload.cjs\"" ;;
    esac
    ;;
"pytest "*) export PYTHONPATH="$folder${PYTHONPATH:+:$PYTHONPATH}" ;;
*" test"* | "cargo t "*)
    read -r python <"$folder/python"
    exec "$python" -I -S "$folder/featledger_compiled.py" "$name" "$@"
    ;;
esac
exec "$name" "$@"
