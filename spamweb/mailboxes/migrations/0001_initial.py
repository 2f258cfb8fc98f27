import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpus", "0001_initial"),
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
                ("login", models.CharField(max_length=320)),
                ("sealed_password", models.TextField()),
                (
                    "mode",
                    models.CharField(
                        choices=[("watch", "Watch"), ("filter", "Filter")], default="watch", max_length=16
                    ),
                ),
                ("synced_at", models.DateTimeField(blank=True, null=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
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
                ("filter_from_uid", models.BigIntegerField(default=0)),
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
            name="Copy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.BigIntegerField()),
                ("delivered_at", models.DateTimeField()),
                ("gone", models.BooleanField(default=False)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="copies", to="corpus.message"
                    ),
                ),
                (
                    "folder",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="mailboxes.folder"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Move",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("cause", models.CharField(choices=[("filter", "Filter"), ("user", "User")], max_length=16)),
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
                ("planned_at", models.DateTimeField(default=django.utils.timezone.now)),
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
        migrations.AddIndex(
            model_name="copy",
            index=models.Index(fields=["folder", "gone"], name="copies_by_folder"),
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
    ]
