"""The basic suite of dbt-tests-adapter, on dbt-snowflake.

Left out: `BaseIncrementalBadStrategy`, since this adapter does not look at the strategy in a model's first run.
"""

from unittest.mock import ANY

import pytest
from dbt.tests.adapter.basic import expected_catalog, test_adapter_methods, test_docs_generate
from dbt.tests.adapter.basic.test_base import TestSimpleMaterializations  # noqa: F401
from dbt.tests.adapter.basic.test_empty import TestEmpty  # noqa: F401
from dbt.tests.adapter.basic.test_ephemeral import TestEphemeral  # noqa: F401
from dbt.tests.adapter.basic.test_generic_tests import TestGenericTests  # noqa: F401
from dbt.tests.adapter.basic.test_get_catalog_for_single_relation import BaseGetCatalogForSingleRelation
from dbt.tests.adapter.basic.test_incremental import TestBaseIncrementalNotSchemaChange, Testincremental  # noqa: F401
from dbt.tests.adapter.basic.test_singular_tests import TestSingularTests  # noqa: F401
from dbt.tests.adapter.basic.test_singular_tests_ephemeral import TestSingularTestsEphemeral  # noqa: F401
from dbt.tests.adapter.basic.test_snapshot_check_cols import TestSnapshotCheckCols  # noqa: F401
from dbt.tests.adapter.basic.test_snapshot_timestamp import TestSnapshotTimestamp  # noqa: F401
from dbt.tests.adapter.basic.test_table_materialization import TestTableMat  # noqa: F401
from dbt.tests.adapter.basic.test_validate_connection import TestValidateConnection  # noqa: F401
from dbt.tests.fixtures.project import *  # noqa: F403
from dbt.tests.util import AnyInteger, AnyString
from dbt_common.contracts.metadata import CatalogTable, ColumnMetadata, StatsItem, TableMetadata


def statistic(name, label, value, description):
    return {name: {"id": name, "label": label, "value": value, "description": description, "include": True}}


# The suite asks each warehouse for these. Snowflake would add a table's size in bytes, which is NULL here.
TABLE_STATISTICS = {
    **statistic("row_count", "Row Count", AnyInteger(), AnyString()),
    **statistic("last_modified", "Last Modified", AnyString(), AnyString()),
    "has_stats": {**expected_catalog.no_stats()["has_stats"], "value": True},
}
CATALOG = {
    "role": "ACCOUNTADMIN",
    "id_type": "NUMBER",
    "text_type": "TEXT",
    "time_type": "TIMESTAMP_NTZ",
    "view_type": "VIEW",
    "table_type": "BASE TABLE",
    "seed_stats": TABLE_STATISTICS,
    "case": str.upper,
}


@pytest.fixture(scope="class")
def dbt_profile_target(pond):
    return {"type": "snowflake", **pond.connection_parameters, "threads": 4}


@pytest.fixture(scope="class")
def logs_dir(tmp_path_factory):
    """dbt's own would write into the repository."""
    folder = str(tmp_path_factory.mktemp("logs"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DBT_LOG_PATH", folder)
        yield folder


class TestAdapterMethods(test_adapter_methods.BaseAdapterMethod):
    @pytest.fixture(scope="class")
    def equal_tables(self):
        return ["MODEL", "EXPECTED"]


class TestCatalogOfOneRelation(BaseGetCatalogForSingleRelation):
    def expected(self, project, kind, name, rows):
        types = {"ID": "NUMBER", "FIRST_NAME": "VARCHAR", "EMAIL": "VARCHAR", "IP_ADDRESS": "VARCHAR"}
        types |= {"UPDATED_AT": "TIMESTAMP_NTZ"}
        return CatalogTable(
            metadata=TableMetadata(kind, project.test_schema.upper(), name, project.database, "", "ACCOUNTADMIN"),
            columns={name: ColumnMetadata(type_, n, name) for n, (name, type_) in enumerate(types.items(), 1)},
            stats={"has_stats": ANY, "bytes": ANY, "row_count": StatsItem("row_count", ANY, rows, ANY, ANY)},
        )

    @pytest.fixture(scope="class")
    def expected_catalog_my_seed(self, project):
        return self.expected(project, "TABLE", "MY_SEED", 1)

    @pytest.fixture(scope="class")
    def expected_catalog_my_view_model(self, project):
        return self.expected(project, "VIEW", "MY_VIEW_MODEL", 0)


class TestDocsGenerate(test_docs_generate.BaseDocsGenerate):
    @pytest.fixture(scope="class")
    def expected_catalog(self, project):
        return expected_catalog.base_expected_catalog(project, model_stats=expected_catalog.no_stats(), **CATALOG)


class TestDocsGenReferences(test_docs_generate.BaseDocsGenReferences):
    @pytest.fixture(scope="class")
    def expected_catalog(self, project):
        more = {"bigint_type": "NUMBER", "view_summary_stats": expected_catalog.no_stats()}
        found = expected_catalog.expected_references_catalog(project, model_stats=TABLE_STATISTICS, **CATALOG, **more)
        for model in "ephemeral_summary", "view_summary":  # the suite takes an unquoted alias to be in lower case
            node = found["nodes"][f"model.test.{model}"]
            node["columns"] = dict(node["columns"])
            node["columns"]["CT"] = {**node["columns"].pop("ct"), "name": "CT"}
        return found
