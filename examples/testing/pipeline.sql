-- Each weekday at 06:00 in Berlin, new payments are booked, and then the totals are brought up to date.
CREATE TABLE payments (reference STRING, amount STRING);
CREATE STREAM new_payments ON TABLE payments APPEND_ONLY = TRUE;
CREATE TABLE ledger (booked_on DATE, reference STRING, amount NUMBER(10, 2), rate NUMBER(6, 4));
CREATE TABLE rates (day DATE, rate NUMBER(6, 4));
CREATE TABLE daily_totals (day DATE, total NUMBER(12, 2));

-- The ledger refuses a payment with no rate, so a late rate fails the run.
ALTER TABLE ledger ALTER COLUMN rate SET NOT NULL;

CREATE TASK book_payments
    WAREHOUSE = compute_wh
    SCHEDULE = 'USING CRON 0 6 * * MON-FRI Europe/Berlin'
    TASK_AUTO_RETRY_ATTEMPTS = 1
    WHEN SYSTEM$STREAM_HAS_DATA('new_payments')
AS
    INSERT INTO ledger
    SELECT CURRENT_DATE(), p.reference, p.amount, r.rate
    FROM new_payments p LEFT JOIN rates r ON r.day = CURRENT_DATE();

CREATE TASK total_days WAREHOUSE = compute_wh AFTER book_payments AS
    INSERT OVERWRITE INTO daily_totals SELECT booked_on, SUM(amount * rate) FROM ledger GROUP BY ALL;

ALTER TASK total_days RESUME;
ALTER TASK book_payments RESUME;
