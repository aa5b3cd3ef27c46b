from snowpond.cli import main

main(prog_name="snowpond")
