import sys

from featledger_cli.main import main

sys.exit(main())
