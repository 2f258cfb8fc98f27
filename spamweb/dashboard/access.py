"""Who may see what. Someone else's things answer 404, just as things that do not exist."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from spamweb.accounts.models import User

M = TypeVar("M", bound=Model)
View = Callable[..., HttpResponse]


class Request(HttpRequest):
    """A request that has passed the sign-in middleware."""

    user: User


def owned(request: Request, model: type[M], pk: int) -> M:
    return get_object_or_404(model, pk=pk, user=request.user)


def admin_only(view: View) -> View:
    @wraps(view)
    def guarded(request: Request, **arguments: Any) -> HttpResponse:
        if not request.user.is_staff:
            raise Http404
        return view(request, **arguments)

    return guarded
