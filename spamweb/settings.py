"""Django and Celery settings, from the environment. docs/configuration.md lists the variables."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import environ

from spamweb import data_folder, environment
from spamweb.errors import Problem

_PACKAGE = Path(__file__).resolve().parent
# A wheel has templates/ and static/ inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DATA_DIR = data_folder.prepare(Path(environment.text("SPAMWEB_DATA_DIR") or "~/.local/share/spamweb").expanduser())
SECRET_KEY = environment.text("SPAMWEB_SECRET_KEY") or data_folder.key(DATA_DIR / "secret.key", 48)
CREDENTIALS_KEY = environment.text("SPAMWEB_CREDENTIALS_KEY") or data_folder.key(DATA_DIR / "credentials.key")

# The web server takes in a whole request before anyone has signed in, so a large file comes in pieces.
MAX_REQUEST_BYTES = 32 * 2**20

PRIVATE_IMAP_HOSTS = environment.words("SPAMWEB_PRIVATE_IMAP_HOSTS")
IMPORT_PER_FOLDER = environment.count("SPAMWEB_IMPORT_PER_FOLDER", 10_000)
# Gmail allows 2,500 MB a day, which the user's mail apps share, and two of our days can touch one of its.
IMPORT_BYTES_PER_DAY = environment.count("SPAMWEB_IMPORT_MB_PER_DAY", 1_000) * 10**6
KEPT_PER_CLASS = environment.count("SPAMWEB_KEPT_PER_CLASS", 25_000)
OAUTH_CLIENTS = {
    key: (
        environment.text(f"SPAMWEB_{key.upper()}_CLIENT_ID"),
        environment.text(f"SPAMWEB_{key.upper()}_CLIENT_SECRET"),
    )
    for key in ("google", "microsoft")
}
MICROSOFT_TENANT = environment.text("SPAMWEB_MICROSOFT_TENANT") or "common"
DEFAULT_ENCODER = "intfloat/e5-small-v2"
ENCODER = environment.text("SPAMWEB_ENCODER") or DEFAULT_ENCODER
MODEL_CACHE_BYTES = environment.count("SPAMWEB_MODEL_CACHE_MB", 256) * 2**20

SPAMD_PROCESSES = environment.count("SPAMWEB_SPAMD_PROCESSES", min(os.cpu_count() or 1, 2))
SPAMD_TELL = environment.switch("SPAMWEB_SPAMD_TELL")
SITE_DOMAINS = environment.words("SPAMWEB_SITE_DOMAINS")
SITE_SERVER = environment.url("SPAMWEB_SITE_IMAP_URL", {"imaps": 993, "imap+tls": 143, "imap": 143})
if SITE_SERVER and not (SITE_SERVER.login and SITE_SERVER.password):
    raise Problem("SPAMWEB_SITE_IMAP_URL needs the master login, as in imaps://MASTER:PASSWORD@HOST.")
METRICS_TOKEN = environment.text("SPAMWEB_METRICS_TOKEN")
API_REQUESTS_PER_MINUTE = environment.count("SPAMWEB_API_REQUESTS_PER_MINUTE", 600)

_public = environment.url("SPAMWEB_PUBLIC_URL", {"https": 443, "http": 80})
# Where people reach the dashboard, without a closing slash. If it is not set, `spamweb serve` fills in its own address.
PUBLIC_URL = _public.origin if _public else "http://127.0.0.1:8000"

_smtp = environment.url("SPAMWEB_SMTP_URL", {"smtp": 25, "smtp+tls": 587, "smtps": 465})
CAN_SEND_MAIL = _smtp is not None
if _smtp:
    EMAIL_HOST, EMAIL_PORT, EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _smtp.host, _smtp.port, _smtp.login, _smtp.password
    EMAIL_USE_TLS, EMAIL_USE_SSL = _smtp.scheme == "smtp+tls", _smtp.scheme == "smtps"
else:  # or Django would try port 25 of this machine
    EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = environment.text("SPAMWEB_MAIL_FROM") or f"spamweb@{_public.host if _public else 'localhost'}"

DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.words("SPAMWEB_ALLOWED_HOSTS")]
if _public:
    ALLOWED_HOSTS.append(f"[{_public.host}]" if ":" in _public.host else _public.host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
BEHIND_TLS = SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https://")
if BEHIND_TLS:
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_HSTS_SECONDS = 30 * 24 * 3600  # too short for browsers' preload lists, which are hard to leave
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
ROOT_URLCONF = "spamweb.urls"
TIME_ZONE = "UTC"
USE_I18N = False

if _database_url := environment.text("DATABASE_URL"):
    if not _database_url.startswith(("postgres://", "postgresql://")):
        raise Problem("DATABASE_URL must start with postgresql://. Leave it unset to use SQLite.")
    DATABASES = {"default": environ.Env.db_url_config(_database_url)}
    # Without these, a database host that has gone silent holds a connection for many minutes.
    _patience = {"connect_timeout": 5, "keepalives_idle": 15, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
    DATABASES["default"]["OPTIONS"] = _patience | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "spamweb.sqlite3",
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"},
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = environment.text("REDIS_URL")
if REDIS_URL and not REDIS_URL.startswith(("redis://", "rediss://")):
    raise Problem("REDIS_URL must start with redis:// or rediss://. Leave it unset to run without Redis.")
# The cache counts sign-in attempts and API requests. A small one would let a flood of names push the counts out.
CACHES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 50_000}}
}
if REDIS_URL:
    CACHES["default"] = {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {"socket_timeout": 5, "socket_connect_timeout": 5},
    }

CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
# The in-memory transport sleeps a whole second between looks unless told otherwise.
CELERY_BROKER_TRANSPORT_OPTIONS = {} if REDIS_URL else {"polling_interval": 0.02}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

INSTALLED_APPS = [
    "spamweb.dashboard",
    "spamweb.operations",
    "spamweb.digest",
    "spamweb.transfers",
    "spamweb.mailboxes",
    "spamweb.filtering",
    "spamweb.training",
    "spamweb.corpus",
    "spamweb.jobs",
    "spamweb.audit",
    "spamweb.accounts",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django_htmx",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "spamweb.dashboard.time_zones.browser_time_zone",
    "spamweb.dashboard.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "builtins": ["django.contrib.humanize.templatetags.humanize", "spamweb.dashboard.formatting"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "spamweb.dashboard.context.navigation",
                "spamweb.signin.context.ways_in",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static", ("swagger", Path(str(find_spec("ninja").origin)).with_name("static") / "ninja")]  # type: ignore[union-attr]
WHITENOISE_USE_FINDERS = True  # so that no collectstatic step is needed

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}
# Cookies ignore ports, so Django's default names would clash with other programs on localhost.
SESSION_COOKIE_NAME = "spamweb_session"
CSRF_COOKIE_NAME = "spamweb_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["spamweb.signin.backends.Backend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_ADAPTER = "spamweb.signin.adapters.AccountAdapter"
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False  # or anyone could have us write to strangers
ACCOUNT_RATE_LIMITS = {"reset_password": "20/m/ip,3/h/key", "manage_email": "5/h/user"}
PASSWORD_RESET_TIMEOUT = 3600
MFA_ADAPTER = "spamweb.signin.adapters.TwoFactorAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True  # nobody can sign up, so no address can be squatted on
MFA_TOTP_ISSUER = f"spamweb at {_public.host}" if _public else "spamweb"
MFA_TOTP_TOLERANCE = 1

OIDC_NAME = ""
OIDC_SIGNUP = environment.switch("SPAMWEB_OIDC_SIGNUP")
if OIDC_ISSUER := environment.text("SPAMWEB_OIDC_ISSUER").rstrip("/"):
    _client = {name: environment.text(f"SPAMWEB_OIDC_CLIENT_{name}") for name in ("ID", "SECRET")}
    if not (_client["ID"] and OIDC_ISSUER.startswith(("https://", "http://127.0.0.1:", "http://localhost:"))):
        raise Problem("SPAMWEB_OIDC_ISSUER must start with https://, and needs SPAMWEB_OIDC_CLIENT_ID.")
    OIDC_NAME = environment.text("SPAMWEB_OIDC_NAME") or "single sign-on"
    INSTALLED_APPS += ["allauth.socialaccount", "allauth.socialaccount.providers.openid_connect"]
    SOCIALACCOUNT_ADAPTER = "spamweb.signin.oidc.Adapter"
    _provider = {"provider_id": "sso", "name": OIDC_NAME, "client_id": _client["ID"], "secret": _client["SECRET"]}
    _provider_settings = {"server_url": OIDC_ISSUER, "oauth_pkce_enabled": True}
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider | {"settings": _provider_settings}]}}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "spamweb.logs.Discreet", "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
