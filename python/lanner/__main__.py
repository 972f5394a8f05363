from lanner._cli import main

raise SystemExit(main())
