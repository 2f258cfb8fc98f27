from typing import Any

from django.conf import settings
from django.http import HttpRequest


def ways_in(request: HttpRequest) -> dict[str, Any]:
    return {
        "oidc_name": settings.OIDC_NAME,
        "has_site_server": settings.SITE_SERVER is not None,
        "can_send_mail": settings.CAN_SEND_MAIL,
    }
