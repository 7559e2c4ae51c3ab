"""`python -m polyteach` is the `polyteach` command."""

from polyteach.cli import main

if __name__ == "__main__":
    main(prog_name="polyteach")
