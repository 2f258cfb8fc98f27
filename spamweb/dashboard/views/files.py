from collections.abc import Callable
from functools import wraps

from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from spamweb.audit import log
from spamweb.corpus import labels
from spamweb.corpus.models import Message
from spamweb.dashboard.access import Request, owned
from spamweb.dashboard.upload_forms import AnswersForm, UploadForm
from spamweb.errors import Problem
from spamweb.transfers import exporting, uploads
from spamweb.transfers.models import Upload

View = Callable[[Request], HttpResponse]


def _for_script(view: View) -> View:
    """upload.js shows a problem's words as they are."""

    @wraps(view)
    def answering(request: Request) -> HttpResponse:
        try:
            return view(request)
        except Problem as problem:
            return JsonResponse({"problem": str(problem)}, status=400)

    return require_POST(answering)


@require_safe
def files(request: Request) -> HttpResponse:
    listed = Upload.objects.filter(user=request.user).defer("files").order_by("-pk")[:20]
    context = {
        "form": UploadForm(),
        "piece_bytes": uploads.PIECE_BYTES,
        "uploads": [(upload, AnswersForm(upload)) for upload in listed],
        "counts": labels.counts(request.user),
        "stored": Message.objects.filter(user=request.user).count(),
    }
    return render(request, "files.html", context)


@_for_script
def begin(request: Request) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        raise Problem("The list of files could not be read. Please choose them again.")
    return JsonResponse(
        {"upload": uploads.begin(request.user, form.cleaned_data["listing"], form.cleaned_data["label"]).pk}
    )


@_for_script
def piece(request: Request) -> HttpResponse:
    uploads.receive(_upload(request), _number(request, "start"), request.read(uploads.PIECE_BYTES + 1))
    return JsonResponse({})


@require_safe
def progress(request: Request) -> HttpResponse:
    upload = Upload.objects.filter(user=request.user, pk=_number(request, "upload", 0), state=Upload.State.IMPORTING)
    if running := upload.defer("files").first():
        return render(request, "parts/upload.html", {"upload": running})
    return HttpResponse(headers={"HX-Trigger": "uploads-changed"})


@require_POST
def answer(request: Request) -> HttpResponse:
    upload = _upload(request)
    form = AnswersForm(upload, request.POST)
    if form.is_valid():
        uploads.answer(upload, form.answers())
    return redirect("files")


@require_POST
def remove(request: Request) -> HttpResponse:
    _upload(request).delete()
    return redirect("files")


@require_POST
def export(request: Request) -> HttpResponseBase:
    if request.POST.get("format") != "zip":
        return redirect("files")
    log.record(request.user, log.Action.EXPORT)
    name = content_disposition_header(True, f"spamweb-{timezone.now():%Y-%m-%d}.zip") or ""
    return StreamingHttpResponse(
        exporting.export(request.user), "application/zip", headers={"Content-Disposition": name}
    )


def _upload(request: Request) -> Upload:
    return owned(request, Upload, _number(request, "upload"))


def _number(request: Request, name: str, default: int | None = None) -> int:
    text = request.GET.get(name, "")
    if text.isdecimal() and len(text) < 18:
        return int(text)
    if default is None:
        raise Http404
    return default


urlpatterns = [
    path("files/", files, name="files"),
    path("files/begin/", begin, name="begin_upload"),
    path("files/piece/", piece, name="upload_piece"),
    path("files/progress/", progress, name="upload_progress"),
    path("files/answer/", answer, name="answer_upload"),
    path("files/remove/", remove, name="remove_upload"),
    path("files/export/", export, name="export"),
]
