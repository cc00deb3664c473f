. tests/client.sh
ask GET / | grep "<h1>" || fail "no heading"
ask POST /api/notes "milk $$"
shot "1 Type a note and click Add"
ask GET /api/notes | grep "milk $$" || fail "the note is not listed"
shot "2 See it in the list"
