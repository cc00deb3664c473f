. tests/client.sh
ask GET / | grep "<h1>" || fail "no heading"
shot "1 Add a note"
