from pytest_codegenie.cli.main import main

raise SystemExit(main())
