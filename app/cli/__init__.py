"""The `snowpond` command. Each subcommand imports the engine only when it runs, so that `--help` is quick."""

import click

from snowpond.cli.drill import drill
from snowpond.cli.run import run
from snowpond.cli.serve import serve


@click.group(
    commands=[serve, run, drill], context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120}
)
@click.version_option(package_name="snowpond", message="snowpond %(version)s")
def main() -> None:
    """Snowflake pipelines on a laptop: tasks, streams, dynamic tables and pipes, behind PostgreSQL's protocol."""
