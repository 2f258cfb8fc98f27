import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("sender", models.TextField(blank=True)),
                ("from_header", models.TextField(blank=True)),
                ("subject", models.TextField(blank=True)),
                ("received_at", models.DateTimeField()),
                ("outgoing", models.BooleanField(default=False)),
                ("ours", models.BooleanField(default=False)),
                ("keywords", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Content",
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
                ("compressed", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Label",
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
                ("is_spam", models.BooleanField()),
                (
                    "source",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (10, "read and kept"),
                            (20, "archived"),
                            (30, "sent"),
                            (40, "found in Junk"),
                            (50, "imported from a file"),
                            (60, "decided by you"),
                        ]
                    ),
                ),
                ("given_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("set_aside", models.BooleanField(default=False)),
                ("learned_in", models.PositiveIntegerField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                fields=["user", "-received_at", "-id", "outgoing", "ours", "keywords"], name="newest_mail"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(condition=models.Q(("outgoing", True)), fields=["user"], name="sent_mail"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("user", "digest"), name="one_message_per_content"),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["user", "is_spam", "source", "set_aside", "learned_in"], name="labels_by_kind"),
        ),
    ]
