from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from playwright.sync_api import expect, sync_playwright

from support.programs import require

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
