"""A user's corpus as examples, with what earlier trainings worked out about each."""

from collections.abc import Iterator, Mapping

from classifier.examples import MAX_PER_CLASS, Example
from classifier.trainer_protocol import Result
from spamweb.accounts.models import User
from spamweb.corpus.models import Label, Message
from spamweb.jobs.running import Run
from spamweb.training.models import Trace

MAX_SENT = 2_000
_BATCH = 200


def batches(user: User, run: Run, encoder: str, tuned_margins: Mapping[str, float]) -> Iterator[list[Example]]:
    """Every decision, and the newest mail of each kind, oldest first."""
    newest = Label.objects.filter(user=user, set_aside=False).order_by("-message__received_at", "-pk")
    keys = newest.values_list("message__received_at", "pk")
    chosen = {
        *keys.filter(source=Label.Source.DECISION),
        *keys.filter(message__outgoing=True)[:MAX_SENT],
        *keys.filter(message__outgoing=False, is_spam=False)[:MAX_PER_CLASS],
        *keys.filter(message__outgoing=False, is_spam=True)[:MAX_PER_CLASS],
    }
    ids = [pk for _, pk in sorted(chosen)]
    oldest = Label.objects.order_by("message__received_at", "pk")  # naming the user would make SQLite read all theirs
    for start in range(0, len(ids), _BATCH):
        run.progress("Reading mail", start, len(ids))
        batch = ids[start : start + _BATCH]
        traces = Trace.objects.in_bulk(batch)
        yield [
            Example(
                raw=label.message.content.raw,
                is_spam=label.is_spam,
                outgoing=label.message.outgoing,
                decided=label.source == Label.Source.DECISION,
                id=label.pk,
                sketched=label.pk in traces,
                embedding=bytes(trace.embedding)
                if (trace := traces.get(label.pk)) and trace.encoder == encoder
                else b"",
                tuned_margin=tuned_margins.get(str(label.pk)),
            )
            for label in oldest.filter(pk__in=batch).select_related("message__content")
        ]


def keep_traces(user: User, result: Result, encoder: str) -> None:
    """Call this with the user locked, so that no message can be forgotten meanwhile."""
    present = set(Message.objects.filter(user=user).values_list("pk", flat=True))
    new = [Trace(message_id=pk, sketch=sketch) for pk, sketch in result.sketches.items() if pk in present]
    Trace.objects.bulk_create(new, _BATCH, ignore_conflicts=True)
    Trace.objects.bulk_create(
        [
            Trace(message_id=pk, encoder=encoder, embedding=vector)
            for pk, vector in result.embeddings.items()
            if pk in present
        ],
        _BATCH,
        update_conflicts=True,
        unique_fields=["message"],
        update_fields=["encoder", "embedding"],
    )
