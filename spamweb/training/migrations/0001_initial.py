import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("corpus", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("quarantine_above", models.FloatField()),
                ("junk_above", models.FloatField()),
                ("figures", models.JSONField()),
                ("roc", models.JSONField(default=list)),
                (
                    "stages",
                    models.CharField(
                        choices=[("mlp", "MLP"), ("bert", "MLP + BERT"), ("tuned", "MLP + tuned BERT")], max_length=16
                    ),
                ),
                ("encoder", models.CharField(blank=True, max_length=16)),
                ("without_bert", models.TextField(blank=True)),
                ("details", models.JSONField(default=dict)),
                ("objection", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Trace",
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
                ("encoder", models.CharField(blank=True, max_length=16)),
                ("embedding", models.BinaryField(default=b"")),
            ],
        ),
        migrations.CreateModel(
            name="Tuning",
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
                ("started_at", models.DateTimeField()),
                ("losses", models.JSONField(default=list)),
                ("finished_at", models.DateTimeField(null=True)),
                ("encoder", models.CharField(blank=True, max_length=16)),
                ("adapter", models.BinaryField(default=b"")),
                ("margins", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Artifact",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="training.modelversion",
                    ),
                ),
                ("weights", models.BinaryField()),
                ("held_out", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="LiveModel",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="live",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("pinned_at", models.DateTimeField(null=True)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="training.modelversion"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(fields=("user", "number"), name="versions_count_per_user"),
        ),
    ]
