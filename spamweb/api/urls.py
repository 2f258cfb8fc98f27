import json
from importlib.metadata import version
from typing import Any

from csp.decorators import csp_update
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.generic import TemplateView
from ninja import NinjaAPI
from ninja.errors import HttpError, Throttled
from ninja.parser import Parser

from spamweb.api import filtering, guards, mail, training
from spamweb.errors import Problem

_ERROR = {"type": "object", "required": ["detail"], "properties": {"detail": {"description": "What went wrong."}}}
_ERRORS = {
    400: "The request makes no sense",
    401: "The token is missing or revoked",
    403: "Only an admin may do that",
    404: "You have no such thing",
    409: "There is no model yet, or too little mail for one",
    413: "The request is too large",
    422: "A value is out of range, or of the wrong type",
    429: "Too many requests; Retry-After says how long to wait",
}


class _Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> Any:
        schema = super().get_openapi_schema(**options)
        for operation in (operation for item in schema["paths"].values() for operation in item.values()):
            for status, description in _ERRORS.items():
                content = {"application/json": {"schema": _ERROR}}
                operation["responses"][status] = {"description": description, "content": content}
        return schema

    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)


class _SmallJson(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return json.loads(guards.body_of(request, guards.MAX_JSON_BYTES))


api = _Api(
    title="spamweb",
    version=version("spamweb"),
    description=f"Create a token in the dashboard's settings. A user has {settings.API_REQUESTS_PER_MINUTE} requests "
    "a minute.",
    urls_namespace="api",
    docs_url=None,
    auth=guards.Token(),
    parser=_SmallJson(),
)
for module in (mail, filtering, training):
    api.add_router("", module.router)


@api.exception_handler(Problem)
@api.exception_handler(RequestDataTooBig)
@api.exception_handler(HttpError)
def _refuse(request: HttpRequest, error: Any) -> HttpResponse:
    error = error.__cause__ if isinstance(error.__cause__, RequestDataTooBig) else error  # the parser's is wrapped
    status = 413 if isinstance(error, RequestDataTooBig) else getattr(error, "status_code", 400)
    response = api.create_response(request, {"detail": str(error)}, status=status)
    if isinstance(error, Throttled):
        response["Retry-After"] = str(error.wait)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


_docs = csp_update({"img-src": ["'self'", "data:"]})(TemplateView.as_view(template_name="api_docs.html"))

urlpatterns = [
    path("v1/", api.urls),
    path("docs/", login_not_required(_docs), name="api_docs"),
]
