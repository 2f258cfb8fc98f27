from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.utils import timezone

from spamweb.mailboxes import oauth
from spamweb.mailboxes.models import Account, Folder


def _password(autocomplete: str, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(strip=False, max_length=1000, widget=widget, **options)


def verbatim(**attributes: Any) -> forms.TextInput:
    return forms.TextInput({"autocapitalize": "none", "spellcheck": "false", **attributes})


class NewPasswordForm(forms.Form):
    password = _password("new-password", help_text="At least 8 characters.")
    again = _password("new-password", label="Password again")

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.cleaned_data.get("password"):
            raise forms.ValidationError("The two passwords differ.")


class SetupForm(NewPasswordForm):
    username = forms.CharField(max_length=150, widget=verbatim(autocomplete="username", autofocus=True))
    field_order = ["username"]


class AccountForm(forms.Form):
    host = forms.CharField(label="IMAP server", widget=verbatim(placeholder="imap.example.org"))
    security = forms.ChoiceField(
        choices=Account.Security.choices, help_text="With TLS and STARTTLS, the server's certificate is verified."
    )
    port = forms.IntegerField(required=False, help_text="Leave it empty for the usual one: 993 with TLS, else 143.")
    login = forms.CharField(help_text="Often your whole address.", widget=verbatim(autocomplete="off"))
    password = _password("new-password", help_text="Stored encrypted. Large providers need an app password.")


class OAuthForm(forms.Form):
    issuer = forms.ChoiceField(choices=lambda: [(key, key) for key in oauth.available()])
    login = forms.EmailField()


class ReconnectForm(forms.Form):
    password = _password("new-password", label="New password", required=False, help_text="Empty keeps the stored one.")
    pinned_certificate = forms.RegexField(r"^[0-9a-f]{64}\Z", required=False)


class FoldersForm(forms.Form):
    """Each field has the name of a role."""

    def __init__(self, account: Account, data: Any = None) -> None:
        super().__init__(data)
        used = list(account.folders.values_list("role", "name"))
        fixed = {name for role, name in used if role in (Folder.Role.INBOX, Folder.Role.ALL)}
        choices = [(name, name) for name in account.folder_names if name not in fixed]
        for role in (Folder.Role.JUNK, Folder.Role.QUARANTINE, Folder.Role.SENT):
            self.fields[role] = forms.ChoiceField(choices=[("", "None"), *choices], required=False)
        self.fields["archive"] = forms.MultipleChoiceField(
            label="Archives", choices=choices, required=False, widget=forms.CheckboxSelectMultiple
        )
        self.initial = {**dict(used), "archive": [name for role, name in used if role == Folder.Role.ARCHIVE]}

    def clean(self) -> None:
        archives = self.cleaned_data.pop("archive", [])
        pairs = [(name, role) for role, name in self.cleaned_data.items() if name]
        pairs += [(name, "archive") for name in archives]
        self.roles = dict(pairs)
        if len(self.roles) < len(pairs):
            raise forms.ValidationError("A folder can have only one use.")


def _moment(label: str, ago: timedelta) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, widget=widget, initial=lambda: timezone.now() - ago)


class PeriodForm(forms.Form):
    since = _moment("From", timedelta(hours=1))
    until = _moment("To", timedelta())

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["since"] > self.cleaned_data["until"]:
            raise forms.ValidationError("The period ends before it begins.")

    @property
    def period(self) -> tuple[datetime, datetime]:
        """With the whole of its last minute."""
        return self.cleaned_data["since"], self.cleaned_data["until"].replace(second=59, microsecond=999_999)


def show_errors(form: forms.Form, error: forms.ValidationError) -> None:
    """Put a model's complaints beside the form's fields of the same names."""
    by_field = error.message_dict if hasattr(error, "error_dict") else {"password": error.messages}
    for name, messages in by_field.items():
        for message in messages:
            form.add_error(name if name in form.fields else None, message)
