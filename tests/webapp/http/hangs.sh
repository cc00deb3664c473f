. tests/client.sh
ask GET /
echo > "$BEGUN"
sleep 600
