import shutil

import pytest


@pytest.fixture
def chromium(require):
    require(shutil.which("chromium"), "Chromium is not installed")
