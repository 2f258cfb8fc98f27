import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("corpus", "0001_initial"),
        ("training", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Pause",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="OwnThresholds",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("preset", models.CharField(blank=True, max_length=16)),
                ("quarantine_above", models.FloatField(default=0)),
                ("junk_above", models.FloatField(default=0)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("quarantine_above__lte", models.F("junk_above"))),
                        name="quarantine_below_junk",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("release", "Released {}"),
                            ("report", "Reported {} as spam"),
                            ("mark_good", "Labelled {} as good mail"),
                            ("mark_spam", "Labelled {} as spam"),
                            ("drag_good", "Released {} in your mail app"),
                            ("drag_spam", "Reported {} in your mail app"),
                            ("set_aside", "Left {} out of training"),
                            ("resort", "Applied your thresholds to {}"),
                            ("setting", ""),
                        ],
                        max_length=16,
                    ),
                ),
                ("count", models.PositiveIntegerField(default=0)),
                ("note", models.TextField(blank=True)),
                ("before", models.JSONField(default=dict)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "message",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="corpus.message"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EarlierLabel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_spam", models.BooleanField(default=False)),
                ("source", models.PositiveSmallIntegerField(null=True)),
                ("given_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("set_aside", models.BooleanField(default=False)),
                ("learned_in", models.PositiveIntegerField(null=True)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpus.message"
                    ),
                ),
                (
                    "receipt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="earlier_labels",
                        to="filtering.receipt",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "action",
                    models.CharField(choices=[("allow", "Allow"), ("block", "Block"), ("hold", "Hold")], max_length=16),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("address", "Address"),
                            ("list", "List"),
                            ("domain", "Domain"),
                            ("header", "Header"),
                            ("subject", "Subject"),
                            ("pattern", "Pattern"),
                        ],
                        max_length=16,
                    ),
                ),
                ("pattern", models.CharField(max_length=320)),
                ("position", models.PositiveIntegerField(default=0)),
                ("hits", models.PositiveIntegerField(default=0)),
                ("last_hit_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SecondOpinion",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="corpus.message",
                    ),
                ),
                ("score", models.FloatField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[("inbox", "Inbox"), ("quarantine", "Quarantine"), ("junk", "Junk")], max_length=16
                    ),
                ),
                ("reasons", models.JSONField()),
                ("given_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="corpus.message",
                    ),
                ),
                ("score", models.FloatField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[("inbox", "Inbox"), ("quarantine", "Quarantine"), ("junk", "Junk")], max_length=16
                    ),
                ),
                ("decided_by", models.CharField(max_length=16)),
                ("reasons", models.JSONField()),
                ("given_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("rule_id", models.BigIntegerField(null=True)),
                ("by_server", models.BooleanField(default=False)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="training.modelversion"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Acquaintance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("value", models.CharField(max_length=320)),
                (
                    "kind",
                    models.CharField(
                        choices=[("recipient", "Recipient"), ("own", "Own"), ("thread", "Thread")], max_length=16
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "value", "kind"), name="one_acquaintance_per_value")
                ],
            },
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="corpus.message",
                    ),
                ),
                ("sketch", models.BinaryField()),
                ("proven_sender", models.TextField(blank=True)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["user", "-made_at"], name="newest_corrections")],
            },
        ),
        migrations.AddIndex(
            model_name="receipt",
            index=models.Index(fields=["user", "-made_at"], name="newest_receipts"),
        ),
        migrations.AddConstraint(
            model_name="rule",
            constraint=models.UniqueConstraint(fields=("user", "kind", "pattern"), name="one_rule_per_pattern"),
        ),
        migrations.AddIndex(
            model_name="secondopinion",
            index=models.Index(fields=["user", "given_at", "outcome", "message"], name="second_opinions_by_time"),
        ),
        migrations.AddIndex(
            model_name="verdict",
            index=models.Index(
                fields=["user", "outcome", "given_at", "by_server", "decided_by", "score", "message"],
                name="verdicts_by_outcome",
            ),
        ),
        migrations.AddIndex(
            model_name="verdict",
            index=models.Index(fields=["user", "-given_at"], name="newest_verdicts"),
        ),
    ]
