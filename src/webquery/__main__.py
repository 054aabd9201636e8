"""`python -m webquery` is the `webquery` command."""

from webquery.cli.main import main

if __name__ == "__main__":
    main()
