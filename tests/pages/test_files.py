import json
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from spamweb.corpus import labels
from spamweb.jobs import queue
from spamweb.jobs.models import Job
from spamweb.transfers.models import Piece, Upload
from spamweb.transfers.tasks import import_upload
from tests.classifier import saved
from tests.support import letters


def begin(client, listing, label=""):
    return client.post("/files/begin/", {"label": label, "listing": ContentFile(json.dumps(listing), "blob")})


def send_piece(client, upload, start, data):
    return client.post(f"/files/piece/?upload={upload}&start={start}", data, "application/octet-stream")


def send(client, files, label=""):
    upload = begin(client, [(name, len(data)) for name, data in files.items()], label).json()["upload"]
    data = b"".join(files.values())
    for start in range(0, len(data), 700):
        for _ in range(2):  # as when an answer is lost
            assert send_piece(client, upload, start, data[start : start + 700]).status_code == 200
    return upload


def work(subject):
    job = Job.objects.get(kind="upload", state="waiting", subject_id=subject)
    job.attempts().update(due_at=timezone.now())
    import_upload.run(job.pk)
    assert Job.objects.get(pk=job.pk).state == "done"


def test_files_arrive_in_pieces_and_leave_none(as_ann, ann):
    spam = saved.zipped({f"Junk/{number}.eml": letters.spam(number) for number in range(5)})
    work(
        send(as_ann, {"mail/Inbox": saved.mbox(map(letters.ham, range(4))), "mail/a.zip": spam, "<b>.png": b"\x89PNG"})
    )
    assert labels.counts(ann) == (4, 5, 0)
    assert not Piece.objects.exists()
    assert "&lt;b&gt;.png: not a mail message" in as_ann.get("/files/").text


def test_what_cannot_be_told_is_asked(as_ann, ann):
    upload = send(as_ann, {name: saved.mbox([letters.ham()]) for name in ("Inbox", "Odd", "Other")})
    work(upload)
    assert "Odd: 1 message" in as_ann.get("/files/").text
    as_ann.post(f"/files/answer/?upload={upload}", {f"{upload}-0": "spam"})
    work(upload)
    report = Upload.objects.get(state="done").report
    assert (labels.counts(ann), report["added"], report["known"], report["unclear"]) == ((1, 1, 0), 2, 0, 1)
    assert not Piece.objects.exists()


def test_an_abandoned_upload_is_cleared_away(as_ann, ann):
    send_piece(as_ann, begin(as_ann, [("a", 10)]).json()["upload"], 0, b"half")
    assert not queue.pending(ann)
    work(0)
    assert Piece.objects.exists()
    Upload.objects.update(touched_at=timezone.now() - timedelta(days=2))
    work(0)
    assert not Piece.objects.exists()
    assert not Job.objects.filter(state="waiting")


def test_a_cancelled_upload_is_not_imported(as_ann, ann):
    upload = send(as_ann, {"Inbox": saved.mbox([letters.ham()])})
    as_ann.post(f"/files/remove/?upload={upload}")
    work(upload)
    assert (labels.counts(ann), Piece.objects.count()) == ((0, 0, 0), 0)


@pytest.mark.parametrize("listing", [[], [["a", 0]], [["a", -1]], [["a", 2**40]], [["\0", 1]], [[".", 1]], [[1, 1]], 7])
def test_a_bad_list_of_files_is_refused(as_ann, listing):
    assert begin(as_ann, listing).json()["problem"]
    assert not Upload.objects.exists()


@pytest.mark.parametrize(("start", "data"), [(3, b"gap"), (0, b"more than was announced")])
def test_a_piece_that_does_not_fit_is_refused(as_ann, start, data):
    assert send_piece(as_ann, begin(as_ann, [("a", 10)]).json()["upload"], start, data).status_code == 400
    assert not Piece.objects.exists()


@pytest.mark.parametrize("stranger", ["outsider", "boss"])
def test_nobody_else_sees_or_touches_an_upload(as_ann, stranger, request):
    work(send(as_ann, {"private-folder/Inbox": saved.mbox([letters.ham()])}))
    upload = send(as_ann, {"private-name": b"x"})
    as_ann.force_login(request.getfixturevalue(stranger))
    for action in ("piece", "answer", "remove"):
        assert as_ann.post(f"/files/{action}/?upload={upload}&start=0").status_code == 404
    assert "private-" not in as_ann.get("/files/").text + as_ann.get(f"/files/progress/?upload={upload}").text
    assert b".eml" not in as_ann.post("/files/export/", {"format": "zip"}).getvalue()
