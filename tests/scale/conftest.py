from dataclasses import replace
from importlib.util import find_spec

import pytest

import webquery


@pytest.fixture
def answer():
    """Give a query's rows and its report, without the order that batches give to gaps."""

    def run(query, parameters, **settings):
        with webquery.connect(**settings) as web:
            result = web.sql(query, parameters)
            rows, report = list(result), result.report
            return rows, replace(report, gaps=tuple(sorted(report.gaps, key=str)))

    return run


@pytest.fixture(scope="session")
def new_cluster(require):
    require(find_spec("distributed"), "the extra `cluster` is not installed")
    from support.cluster import Cluster

    return Cluster


@pytest.fixture(scope="session")
def lasting_cluster(new_cluster):
    with new_cluster() as cluster:
        yield cluster


@pytest.fixture
def cluster(lasting_cluster):
    return lasting_cluster.staff(2)
