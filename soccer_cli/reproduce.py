"""The commands that rerun the two papers."""

import typer

app = typer.Typer(help="Rerun a paper and set our figures beside its own.", no_args_is_help=True)
