"""The product's settings, on a throwaway data folder and never on the developer's own database."""

import atexit
import os
import shutil
import tempfile

from classifier.trainer_protocol import TORCH_ENVIRONMENT

os.environ.update(TORCH_ENVIRONMENT)
for name in [name for name in os.environ if name.startswith("SPAMWEB_")]:
    del os.environ[name]
os.environ["SPAMWEB_DATA_DIR"] = tempfile.mkdtemp(prefix="spamweb-tests-")
os.environ["SPAMWEB_ENCODER"] = "none"  # the tests of BERT name their own
os.environ["DATABASE_URL"] = os.environ["REDIS_URL"] = ""
atexit.register(shutil.rmtree, os.environ["SPAMWEB_DATA_DIR"], ignore_errors=True)

from spamweb.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
ON_POSTGRESQL = os.environ.get("TEST_ON") == "postgresql"
if ON_POSTGRESQL:  # conftest.py starts the server and fills in its port
    DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "HOST": "127.0.0.1", "USER": "spamweb"}}
    DATABASES["default"]["NAME"] = "postgres"
else:  # a file, since threads share it
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}  # noqa: F405
