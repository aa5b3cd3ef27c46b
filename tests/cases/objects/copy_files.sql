-- case: COPY FILES copies from one stage to another
-- source: https://docs.snowflake.com/en/sql-reference/sql/copy-files
-- file: seeds.csv
--| kale,3
-- file: notes.txt
--| sow early
CREATE STAGE inbox;
CREATE STAGE shelf;
PUT file://{dir}/seeds.csv @inbox AUTO_COMPRESS = FALSE;
COPY FILES INTO @shelf FROM @inbox;
--> seeds.csv
SELECT $1, $2 FROM @shelf;
--> kale | 3
PUT file://{dir}/*.* @inbox/spring/ AUTO_COMPRESS = FALSE;
COPY FILES INTO @shelf/a/ FROM @inbox/spring/ PATTERN = '.*[.]txt';
--> a/notes.txt
COPY FILES INTO @shelf/b/ FROM @inbox/spring FILES = ('seeds.csv', 'missing.csv') DETAILED_OUTPUT = FALSE;
-- columns: numOfFilesCopied
--> 1
COPY FILES INTO @shelf/c/ FROM (SELECT '@inbox/spring/notes.txt', 'renamed.txt' UNION ALL SELECT '@inbox/seeds.csv', NULL);
--> c/renamed.txt
--> c/seeds.csv
COPY FILES INTO @shelf FROM (SELECT '@inbox/missing.csv');
--! was not found
COPY FILES INTO @~ FROM @inbox;
--! takes named stages

-- case: COPY FILES writes to an external stage, and not outside it
-- server: --map-url s3://shed={dir}/shed
CREATE STAGE inbox;
CREATE STAGE shed URL = 's3://shed/';
COPY INTO @inbox/a.csv FROM (SELECT 1) SINGLE = TRUE;
COPY FILES INTO @shed FROM @inbox;
SELECT $1 FROM @shed;
--> 1
COPY FILES INTO @shed FROM (SELECT '@inbox/a.csv', '../a.csv');
--! leads outside the stage

-- case: without --map-url a Git repository can be created, and using it names the flag
CREATE API INTEGRATION hub API_PROVIDER = git_https_api API_ALLOWED_PREFIXES = ('https://git.invalid/') ENABLED = TRUE;
CREATE GIT REPOSITORY repo ORIGIN = 'https://git.invalid/pipelines.git' API_INTEGRATION = hub;
SHOW GIT REPOSITORIES ->> SELECT "name", "last_fetched_at" FROM $1;
--> REPO | NULL
ALTER GIT REPOSITORY repo FETCH;
--! --map-url https://git.invalid/pipelines.git=DIR
LIST @repo/branches/main/;
--! --map-url
DROP GIT REPOSITORY repo;
