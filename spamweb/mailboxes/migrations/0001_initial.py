import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpus", "0001_initial"),
        ("filtering", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "host",
                    models.CharField(
                        max_length=253,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^([\\w.-]+|[0-9a-f:]*:[0-9a-f]*)\\Z", "Enter just the name, like imap.example.org."
                            )
                        ],
                    ),
                ),
                (
                    "port",
                    models.PositiveIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(65535),
                        ]
                    ),
                ),
                (
                    "security",
                    models.CharField(
                        choices=[("tls", "TLS"), ("starttls", "STARTTLS"), ("none", "None (not encrypted)")],
                        default="tls",
                        max_length=16,
                    ),
                ),
                (
                    "pinned_certificate",
                    models.CharField(
                        blank=True,
                        max_length=64,
                        validators=[
                            django.core.validators.RegexValidator("^[0-9a-f]{64}\\Z", "That is no SHA-256 fingerprint.")
                        ],
                    ),
                ),
                ("by_operator", models.BooleanField(default=False)),
                ("login", models.CharField(max_length=320)),
                ("sealed_password", models.TextField()),
                ("connected_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("oauth", models.CharField(blank=True, max_length=16)),
                ("sealed_token", models.TextField(blank=True)),
                ("token_expires_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("refreshing_until", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "mode",
                    models.CharField(
                        choices=[("watch", "Watch"), ("filter", "Filter")], default="watch", max_length=16
                    ),
                ),
                ("filtering_since", models.DateTimeField(default=django.utils.timezone.now)),
                ("braked_at", models.DateTimeField(blank=True, null=True)),
                ("rescues", models.BooleanField(default=False)),
                ("folder_names", models.JSONField(blank=True, default=list)),
                ("chosen_roles", models.JSONField(blank=True, default=dict)),
                ("synced_at", models.DateTimeField(blank=True, null=True)),
                ("trouble", models.TextField(blank=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("resting_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("import_due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("budget_since", models.DateTimeField(default=django.utils.timezone.now)),
                ("imported_bytes", models.BigIntegerField(default=0)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Copy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.BigIntegerField()),
                ("delivered_at", models.DateTimeField()),
                ("route", models.CharField(blank=True, max_length=16)),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("gone", models.BooleanField(default=False)),
                ("rescue_score", models.FloatField(null=True)),
                (
                    "copied_from",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="mailboxes.copy"
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="copies", to="corpus.message"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Folder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("inbox", "Inbox"),
                            ("quarantine", "Quarantine"),
                            ("junk", "Junk"),
                            ("sent", "Sent"),
                            ("archive", "Archive"),
                            ("all", "All mail"),
                        ],
                        max_length=16,
                    ),
                ),
                ("uid_validity", models.BigIntegerField()),
                ("next_uid", models.BigIntegerField()),
                ("import_below_uid", models.BigIntegerField(default=0)),
                ("history_below_uid", models.BigIntegerField(default=0)),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="folders",
                        to="mailboxes.account",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EarlierPlace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "copy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="mailboxes.copy"
                    ),
                ),
                (
                    "receipt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="earlier_places",
                        to="filtering.receipt",
                    ),
                ),
                (
                    "folder",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="mailboxes.folder"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="copy",
            name="folder",
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to="mailboxes.folder"),
        ),
        migrations.CreateModel(
            name="Move",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("filter", "Filtered"),
                            ("rescue", "Rescued"),
                            ("user", "Your decision"),
                            ("resort", "New thresholds"),
                            ("undo", "Put back"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("planned", "Planned"),
                            ("started", "Started"),
                            ("copied", "Copied"),
                            ("done", "Done"),
                            ("dropped", "Dropped"),
                        ],
                        default="planned",
                        max_length=16,
                    ),
                ),
                ("target_next_uid", models.BigIntegerField(default=0)),
                ("planned_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "copy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="moves", to="mailboxes.copy"
                    ),
                ),
                (
                    "landed",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="brought_by",
                        to="mailboxes.copy",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="mailboxes.folder",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Stumble",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.BigIntegerField()),
                ("tries", models.PositiveIntegerField(default=0)),
                ("reason", models.TextField()),
                ("retry_at", models.DateTimeField(null=True)),
                (
                    "folder",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="mailboxes.folder"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="account",
            constraint=models.UniqueConstraint(
                fields=("user", "host", "port", "login"),
                name="one_account_per_login",
                violation_error_message="This mailbox is connected already.",
            ),
        ),
        migrations.AddConstraint(
            model_name="folder",
            constraint=models.UniqueConstraint(fields=("account", "name"), name="one_folder_per_name"),
        ),
        migrations.AddConstraint(
            model_name="copy",
            constraint=models.UniqueConstraint(
                condition=models.Q(("gone", False)), fields=("folder", "uid"), name="one_copy_per_uid"
            ),
        ),
        migrations.AddIndex(
            model_name="move",
            index=models.Index(fields=["target", "state"], name="moves_by_target"),
        ),
        migrations.AddConstraint(
            model_name="move",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["planned", "started", "copied"])),
                fields=("copy",),
                name="one_open_move",
            ),
        ),
        migrations.AddConstraint(
            model_name="stumble",
            constraint=models.UniqueConstraint(fields=("folder", "uid"), name="one_stumble_per_uid"),
        ),
    ]
