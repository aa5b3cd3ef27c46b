from snowpond import Error
from snowpond.engine.syntax import reference


def test_a_command_of_snowflakes_is_either_understood_or_refused_under_its_whole_name(snowpond):
    refused = 0
    for command in reference.commands():
        try:
            snowpond.sql(f"{command} 'no name'")  # so that nothing is created or dropped
        except Error as error:
            if error.sqlstate == "0A000":
                assert error.message.endswith(f"{command} is not supported by snowpond")
                refused += 1
            else:
                assert error.sqlstate in ("42601", "42704"), command
                assert not any(f"unexpected '{word}'" in error.message for word in command.split()), command
    assert refused > 100
