"""The basic suite of dbt-tests-adapter, but for its snapshots, which have a file of their own.

Left out: the two tests of `BaseGetCatalogForSingleRelation`, which dbt-postgres does not implement.
"""

import pytest
from dbt.tests.adapter.basic import expected_catalog, test_docs_generate, test_incremental
from dbt.tests.adapter.basic.test_adapter_methods import TestBaseCaching  # noqa: F401
from dbt.tests.adapter.basic.test_base import TestSimpleMaterializations  # noqa: F401
from dbt.tests.adapter.basic.test_empty import TestEmpty  # noqa: F401
from dbt.tests.adapter.basic.test_ephemeral import TestEphemeral  # noqa: F401
from dbt.tests.adapter.basic.test_generic_tests import TestGenericTests  # noqa: F401
from dbt.tests.adapter.basic.test_incremental import TestBaseIncrementalNotSchemaChange, Testincremental  # noqa: F401
from dbt.tests.adapter.basic.test_singular_tests import TestSingularTests  # noqa: F401
from dbt.tests.adapter.basic.test_singular_tests_ephemeral import TestSingularTestsEphemeral  # noqa: F401
from dbt.tests.adapter.basic.test_table_materialization import TestTableMat  # noqa: F401
from dbt.tests.adapter.basic.test_validate_connection import TestValidateConnection  # noqa: F401

# The suite asks each warehouse for these. As on Snowflake, a role is the owner, and there is one type of integer.
CATALOG = {
    "role": "accountadmin",
    "id_type": "bigint",
    "text_type": "text",
    "time_type": "timestamp without time zone",
    "view_type": "VIEW",
    "table_type": "BASE TABLE",
    "model_stats": expected_catalog.no_stats(),
}


class TestIncrementalBadStrategy(test_incremental.BaseIncrementalBadStrategy):
    pass


class TestDocsGenerate(test_docs_generate.BaseDocsGenerate):
    @pytest.fixture(scope="class")
    def expected_catalog(self, project):
        return expected_catalog.base_expected_catalog(project, **CATALOG)


class TestDocsGenReferences(test_docs_generate.BaseDocsGenReferences):
    @pytest.fixture(scope="class")
    def expected_catalog(self, project):
        return expected_catalog.expected_references_catalog(project, bigint_type="bigint", **CATALOG)
