from typing import Any

from django import forms

from classifier import rules
from classifier.thresholds import Thresholds
from spamweb.mailboxes.models import Account


def _password(autocomplete: str, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(strip=False, max_length=1000, widget=widget, **options)


def _verbatim(**attributes: Any) -> forms.TextInput:
    return forms.TextInput({"autocapitalize": "none", "spellcheck": "false", **attributes})


class SetupForm(forms.Form):
    username = forms.CharField(max_length=150, widget=_verbatim(autocomplete="username", autofocus=True))
    password = _password("new-password", help_text="At least 8 characters.")
    again = _password("new-password", label="Password again")

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.cleaned_data.get("password"):
            raise forms.ValidationError("The two passwords differ.")


class AccountForm(forms.Form):
    host = forms.CharField(label="IMAP server", widget=_verbatim(placeholder="imap.example.org", autofocus=True))
    security = forms.ChoiceField(
        choices=Account.Security.choices, help_text="With TLS and STARTTLS, the server's certificate is verified."
    )
    port = forms.IntegerField(required=False, help_text="Leave it empty for the usual one: 993 with TLS, else 143.")
    login = forms.CharField(help_text="Often your whole address.", widget=_verbatim(autocomplete="off"))
    password = _password(
        "new-password", help_text="Stored encrypted. Gmail, iCloud, Yahoo and Fastmail need an app password."
    )


class ReconnectForm(forms.Form):
    password = _password("new-password", label="New password", required=False, help_text="Empty keeps the stored one.")


class RuleForm(forms.Form):
    action = forms.ChoiceField(choices=[(action.value, action.title()) for action in rules.Action])
    pattern = forms.CharField(label="Address or domain", max_length=254, widget=_verbatim(placeholder="example.org"))

    def clean_pattern(self) -> str:
        try:
            return rules.pattern(self.cleaned_data["pattern"])
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error


class ThresholdsForm(forms.Form):
    """In percent."""

    quarantine = forms.DecimalField(label="Hold above (%)", min_value=0, max_value=100)
    junk = forms.DecimalField(label="Junk above (%)", min_value=0, max_value=100)

    @classmethod
    def showing(cls, thresholds: Thresholds) -> "ThresholdsForm":
        return cls(initial={name: f"{100 * value:g}" for name, value in vars(thresholds).items()})

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["quarantine"] > self.cleaned_data["junk"]:
            raise forms.ValidationError("The threshold for holding cannot lie above the one for junk.")

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(**{name: float(value / 100) for name, value in self.cleaned_data.items()})


def show_errors(form: forms.Form, error: forms.ValidationError) -> None:
    """Put a model's complaints beside the form's fields of the same names."""
    by_field = error.message_dict if hasattr(error, "error_dict") else {"password": error.messages}
    for name, messages in by_field.items():
        for message in messages:
            form.add_error(name if name in form.fields else None, message)
