import re
import signal
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from playwright.sync_api import expect, sync_playwright

from support.programs import ServerProcess, require, self_signed_certificate

OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *OFFLINE])


@pytest.fixture
def page(browser, viewed):
    """It must raise nothing, break no rule of its security policy, and ask no other server for anything."""
    faults = []
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(viewed.url) or faults.append(request.url))
        yield page
    assert faults == []


def node(page, name):
    return page.locator(".node").filter(has=page.get_by_text(name, exact=True))


def test_a_task_turns_from_running_to_failed_with_no_reload(viewed, page):
    page.goto(viewed.url)
    expect(page.get_by_role("main")).to_contain_text("CREATE TASK")
    page.evaluate("window.isSamePage = true")
    viewed.sql(
        "CREATE TABLE gate (n INT); INSERT INTO gate VALUES (1); CREATE TASK divide AS UPDATE gate SET n = 1 / n"
    )
    with ThreadPoolExecutor() as pool, psycopg.connect(viewed.database_url) as holder:
        holder.execute("UPDATE gate SET n = 0")  # the task waits for this transaction's lock
        run = pool.submit(viewed.sql, "EXECUTE TASK divide")
        expect(node(page, "DIVIDE")).to_contain_text("Running")
    assert "Division by zero" in str(run.exception())
    expect(node(page, "DIVIDE")).to_contain_text("Failed")
    page.get_by_title("DIVIDE: Failed").click()
    expect(page.get_by_label("Details")).to_contain_text("Division by zero")
    expect(page.get_by_label("Details")).to_contain_text("UPDATE gate SET n = 1 / n")
    viewed.stop()
    expect(page.get_by_role("status")).to_contain_text("Disconnected")
    assert page.evaluate("window.isSamePage")


def test_names_sql_errors_and_messages_are_text(viewed, page):
    viewed.sql(
        f"""CREATE TASK "<script>" SCHEDULE = '1 minute' AS SELECT '{MARKUP}'::INT; ALTER TASK "<script>" RESUME""",
        "CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE",
        f"CALL SYSTEM$SEND_EMAIL('mail', 'a@example.com', '<b>Hello</b>', '{MARKUP}', 'text/html')",
    )
    viewed.advance("1 minute")
    page.goto(viewed.url)
    page.get_by_text("<b>Hello</b>").click()
    expect(page.get_by_label("Outbox").locator("pre")).to_have_text(MARKUP)
    expect(page.locator("main :is(script, img, b)")).to_have_count(0)
    node(page, "<script>").click()
    expect(page.locator(".message")).to_contain_text(MARKUP)
    expect(page.get_by_label("Details").locator("pre")).to_have_text(f"SELECT '{MARKUP}'::INT")
    expect(page.locator("main :is(script, img, b)")).to_have_count(0)


def test_the_overview_and_why_a_run_was_skipped_by_keyboard(viewed, page):
    viewed.sql(
        "CREATE TABLE raw (n INT); CREATE STREAM news ON TABLE raw",
        "CREATE TASK pick SCHEDULE = '5 minutes' WHEN SYSTEM$STREAM_HAS_DATA('news') AS SELECT 1",
        "ALTER TASK pick RESUME",
        "CREATE DYNAMIC TABLE twin TARGET_LAG = '1 day' WAREHOUSE = compute_wh AS SELECT n FROM raw",
    )
    viewed.advance("7 minutes")
    viewed.sql("INSERT INTO raw VALUES (1), (2), (3)")
    page.goto(viewed.url)
    expect(page.get_by_role("banner")).to_contain_text("Frozen at 2030-01-07 00:07:00")
    expect(page.get_by_label("Next due")).to_contain_text("in 3 min")
    expect(page.get_by_label("Pending rows")).to_contain_text("3 pending")
    expect(page.get_by_label("Lag against target")).to_contain_text("7 min of 1 d")
    assert page.get_by_title("PICK: Skipped").bounding_box()["width"] < 20
    node(page, "PICK").press("Enter")
    page.get_by_role("button", name="00:05:00 Skipped").press("Enter")
    expect(page.locator(".message")).to_contain_text("evaluated to false")
    expect(page.get_by_label("Details")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_label("Overview")).to_be_visible()


def test_300_tasks_can_be_filtered_panned_and_zoomed(viewed, page):
    viewed.sql(
        *(f"CREATE TASK t{n} {f'AFTER t{n - n % 30}' if n % 30 else ''} AS SELECT 1" for n in range(300)),
    )
    page.goto(viewed.url)
    expect(page.locator(".node")).to_have_count(300)
    page.get_by_role("button", name="Fit").click()
    for name in ("T0", "T299"):
        expect(node(page, name)).to_be_in_viewport()
    page.keyboard.press("/")
    page.keyboard.type("t217")
    expect(page.locator(".node strong")).to_have_text(["T210", "T217"])
    before = node(page, "T217").bounding_box()
    page.mouse.move(100, 200)
    page.mouse.down()
    page.mouse.move(160, 200)
    page.mouse.up()
    assert node(page, "T217").bounding_box()["x"] == pytest.approx(before["x"] + 60)
    page.keyboard.press("+")
    assert node(page, "T217").bounding_box()["width"] == pytest.approx(before["width"] * 1.25)


def test_a_failure_shows_while_the_next_run_is_under_way(viewed, page):
    viewed.sql("CREATE TABLE gate (n INT); INSERT INTO gate VALUES (0)", "CREATE TASK t AS UPDATE gate SET n = 1 / n")
    with pytest.raises(Exception, match="Division by zero"):
        viewed.sql("EXECUTE TASK t")
    page.goto(viewed.url)
    with ThreadPoolExecutor() as pool, psycopg.connect(viewed.database_url) as holder:
        holder.execute("UPDATE gate SET n = 1")
        pool.submit(viewed.sql, "EXECUTE TASK t")
        expect(node(page, "T")).to_contain_text("Failed, running")
    expect(node(page, "T")).to_contain_text("Succeeded")


def test_a_run_that_outlasts_its_interval_and_fails_is_not_hidden_by_the_skipped_ones(browser):
    with ServerProcess("--ui-port=0") as server, browser.new_page() as page, psycopg.connect(server.url) as client:
        client.execute(
            "CREATE TASK slow SCHEDULE = '1 second' SUSPEND_TASK_AFTER_NUM_FAILURES = 1 AS "
            "BEGIN CALL SYSTEM$WAIT(1200, 'MILLISECONDS'); SELECT 1 / 0; END; ALTER TASK slow RESUME"
        )
        page.goto(server.ready_line.split()[-1])
        expect(page.get_by_title("SLOW: Skipped").first).to_be_attached()
        expect(node(page, "SLOW").locator(".badge")).to_have_text("Failed")


def test_neither_busy_neighbours_nor_time_nor_a_rename_hide_a_failure(viewed, page):
    viewed.sql(
        "CREATE SCHEMA old; CREATE TABLE raw AS SELECT 1 AS n",
        "CREATE TASK nightly SCHEDULE = '1 minute' SUSPEND_TASK_AFTER_NUM_FAILURES = 1 AS SELECT 1 / 0",
        "CREATE TASK busy SCHEDULE = '10 seconds' SUSPEND_TASK_AFTER_NUM_FAILURES = 0 AS "
        "SELECT 1 / IFF(MINUTE(CURRENT_TIMESTAMP()) < 20, 0, 1)",
        "CREATE DYNAMIC TABLE broken TARGET_LAG = '1 minute' WAREHOUSE = compute_wh AS SELECT 1 / n AS n FROM raw",
        "UPDATE raw SET n = 0; ALTER TASK nightly RESUME; ALTER TASK busy RESUME",
    )
    viewed.advance("21 minutes")
    viewed.sql("ALTER TASK busy SUSPEND; ALTER SCHEMA old RENAME TO new")
    viewed.advance("8 days")
    page.goto(viewed.url)
    for name, words in {"NIGHTLY": "Failed", "BROKEN": "Failed", "BUSY": "Succeeded"}.items():
        expect(node(page, name)).to_contain_text(words)
        expect(page.locator(".lane").filter(has_text=name)).to_be_visible()


def test_it_says_when_the_server_stands_still_and_goes_on_at_once(browser):
    with ServerProcess("--ui-port=0") as server, browser.new_page() as page:
        page.clock.install()
        page.goto(server.ready_line.split()[-1])
        expect(page.get_by_role("status")).to_have_text("Live")
        server.process.send_signal(signal.SIGSTOP)
        with page.expect_request("**/picture?*"):
            page.clock.run_for(2_000)
        page.clock.run_for(60_000)
        expect(page.get_by_role("status")).to_have_text("Waiting for the server")
        with page.expect_request("**/picture?*"):
            server.process.send_signal(signal.SIGCONT)
        expect(page.get_by_role("status")).to_have_text("Live")


def test_a_refused_password_is_not_asked_for_again_until_the_user_wants(viewed, page):
    refusals = []
    page.clock.install()
    page.route("**/picture?*", lambda route: refusals.append(route.fulfill(status=401)))
    page.goto(viewed.url)
    expect(page.get_by_role("status")).to_have_text("Not signed in")
    page.clock.run_for(10_000)
    assert len(refusals) == 1
    page.unroute("**/picture?*")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("status")).to_have_text("Live")


def test_over_https_with_a_password(browser, tmp_path):
    certificate, key = self_signed_certificate(tmp_path)
    with (
        ServerProcess("--ui-port=0", "--password=secret", "--tls-cert", certificate, "--tls-key", key) as server,
        browser.new_page(ignore_https_errors=True, http_credentials={"username": "any", "password": "secret"}) as page,
    ):
        page.goto(server.ready_line.split()[-1])
        expect(page).to_have_url(re.compile("^https:"))
        expect(page.get_by_role("status")).to_have_text("Live")


def test_the_marks_of_a_busy_hour_do_not_cover_each_other_in_the_view_of_a_day(viewed, page):
    viewed.sql("CREATE TASK tick SCHEDULE = '1 minute' AS SELECT 1; ALTER TASK tick RESUME")
    viewed.advance("1 hour")
    page.goto(viewed.url)
    page.get_by_role("button", name="1 d").click()
    expect(page.locator(".mark.good")).to_have_count(4)
    lefts = [mark.bounding_box()["x"] for mark in page.locator(".mark.good").all()]
    assert lefts[1] - lefts[0] > 5


def test_a_pipe_shows_the_bad_file_of_its_last_batch(viewed, page):
    viewed.sql(
        "CREATE STAGE files; CREATE TABLE raw (n INT); CREATE PIPE loader AS COPY INTO raw FROM @files",
        *(
            f"COPY INTO @files/{name} FROM (SELECT '{value}') SINGLE = TRUE"
            for name, value in zip("abc", "1x3", strict=True)
        ),
        "ALTER PIPE loader REFRESH",
    )
    viewed.advance("1 minute")
    page.goto(viewed.url)
    expect(node(page, "LOADER")).to_contain_text("Load failed")
    node(page, "LOADER").click()
    expect(page.locator(".message")).to_contain_text("b: Numeric value 'x'")


@pytest.mark.parametrize("width", [420, 760])
def test_details_open_in_sight_on_a_narrow_screen(viewed, page, width):
    viewed.sql("CREATE TASK t AS SELECT 1")
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(viewed.url)
    node(page, "T").click()
    expect(page.get_by_label("Details")).to_be_in_viewport(ratio=1)


def test_namesakes_the_filter_and_a_failed_dynamic_table(viewed, page):
    lag = "TARGET_LAG = '1 hour' WAREHOUSE = compute_wh"
    viewed.sql(
        "CREATE TABLE raw AS SELECT 1 AS n; CREATE TASK load AS SELECT 1",
        f"CREATE DYNAMIC TABLE broken {lag} AS SELECT 1 / n AS n FROM raw",
        f"CREATE DYNAMIC TABLE below {lag} AS SELECT n FROM broken",
        "UPDATE raw SET n = 0; CREATE SCHEMA other; CREATE TASK load AS SELECT 1",
    )
    viewed.advance("59 minutes")
    page.goto(viewed.url)
    expect(page.locator(".node strong").filter(has_text="LOAD")).to_contain_text(["PUBLIC.LOAD"])
    expect(page.locator(".node strong").filter(has_text="LOAD")).to_contain_text(["OTHER.LOAD"])
    expect(page.locator(".row").filter(has_text="BROKEN").locator(".gauge")).to_have_class("gauge bad")
    page.get_by_label("Filter").fill("impacted")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Details")).to_contain_text("SNOWPOND.PUBLIC.BELOW")
    expect(page.get_by_label("Details")).to_contain_text("Current lag59 min")
