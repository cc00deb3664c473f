. tests/client.sh
ask POST /api/notes tea
shot "1 Add a note"
ask DELETE /api/notes
shot "2 Click Clear and see an empty list"
ask GET /api/notes | grep -F "[]" || fail "the list is not empty"
