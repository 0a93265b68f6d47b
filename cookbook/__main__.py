"""`python -m cookbook`."""

from cookbook.cli import main

raise SystemExit(main())
