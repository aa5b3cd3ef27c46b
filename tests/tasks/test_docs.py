import re

from snowpond import Snowpond
from support.programs import ROOT


def examples(page):
    return re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_examples_of_the_tasks_page_run_under_strict():
    pipeline, costs = examples("tasks.md")
    with Snowpond(strict=True) as pond:
        states = [state for (state,) in pond.sql(pipeline)]
        assert f"-- {', '.join(states)}\n" in pipeline
        assert pond.sql(costs) == []  # no task is serverless


def test_the_deployment_can_be_run_again_under_strict():
    [deployment] = examples("moving-to-snowflake.md")
    with Snowpond(strict=True) as pond:
        pond.sql(deployment + deployment)
        pond.advance("1 hour")
        assert pond.sql("SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY WHERE state = 'SUCCEEDED'") == [(2,)]
