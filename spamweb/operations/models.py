from django.db import models


class Process(models.Model):
    """A role that a running process plays, as it last reported."""

    name = models.CharField(max_length=32)
    role = models.CharField(max_length=32)  # web, watcher, spamd, or the queue that it works on
    host = models.CharField(max_length=255)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "role"], name="one_row_per_role")]


class Count(models.Model):
    """A running total over all processes, so that any of them can report the whole site."""

    metric = models.CharField(max_length=32)
    label = models.CharField(max_length=32)
    value = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["metric", "label"], name="one_count_per_label")]


class EncoderFile(models.Model):
    """A file of the prepared encoder, for the hosts that did not prepare it."""

    folder = models.CharField(max_length=64)
    name = models.CharField(max_length=255)
    start = models.BigIntegerField()  # a file is kept in pieces
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["folder", "name", "start"], name="one_piece_of_each_file")]
