from snowpond.process import loading_for_good


def main() -> None:
    with loading_for_good():
        from snowpond import cli
    cli.main(prog_name="snowpond")


if __name__ == "__main__":
    main()
