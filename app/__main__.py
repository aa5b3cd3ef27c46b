from snowpond.process import without_garbage_collection


def main() -> None:
    try:
        with without_garbage_collection():
            from snowpond import cli
    except KeyboardInterrupt:  # from here on, click sees to it
        raise SystemExit(130) from None
    cli.main(prog_name="snowpond")


if __name__ == "__main__":
    main()
