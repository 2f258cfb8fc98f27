import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("actor", models.CharField(blank=True, max_length=150)),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("invite", "Invited"),
                            ("join", "Accepted an invitation"),
                            ("disable", "Disabled"),
                            ("enable", "Enabled"),
                            ("delete", "Deleted the account"),
                            ("alias", "Changed aliases"),
                            ("roll_back", "Rolled back"),
                            ("lift", "Lifted a rollback"),
                            ("overrule", "Overruled the gate"),
                            ("connect", "Connected a mailbox"),
                            ("disconnect", "Disconnected a mailbox"),
                            ("filter", "Switched filtering on"),
                            ("watch", "Switched filtering off"),
                            ("pause", "Paused"),
                            ("resume", "Resumed"),
                            ("export", "Exported their data"),
                            ("token_created", "Created an API token"),
                            ("token_revoked", "Revoked an API token"),
                            ("two_factor_reset", "Reset two-factor sign-in"),
                            ("restored", "Restored a backup"),
                        ],
                        max_length=16,
                    ),
                ),
                ("about", models.CharField(blank=True, max_length=150)),
                ("detail", models.TextField(blank=True)),
            ],
        ),
    ]
