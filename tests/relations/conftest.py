from tests.daily.conftest import hook, in_an_empty_folder  # noqa: F401
