from snowpond.process import loading_for_good


def main() -> None:
    try:
        with loading_for_good():
            from snowpond import cli
    except KeyboardInterrupt:  # from here on, click sees to it
        raise SystemExit(130) from None
    cli.main(prog_name="snowpond")


if __name__ == "__main__":
    main()
