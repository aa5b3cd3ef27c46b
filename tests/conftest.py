from hypothesis import settings

pytest_plugins = ["pytester", "support.cases.plugin"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
