# In bash alone, since a test runs many times and Python's HTTP client is slow to load.
set -e

# ask METHOD PATH [BODY]
ask() {
  exec 3<>"/dev/tcp/127.0.0.1/${FEATLEDGER_URL##*:}"
  printf '%s %s HTTP/1.0\r\nContent-Length: %s\r\n\r\n%s' "$1" "$2" "${#3}" "$3" >&3
  cat <&3
}

# With no browser, a ready picture stands in for the screenshot.
shot() { cp "$PICTURE" "$FEATLEDGER_ARTIFACTS/$1.png"; }

fail() { echo "AssertionError: $1"; exit 1; }
