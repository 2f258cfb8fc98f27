from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from classifier import rule_lists
from classifier import rules as plain
from spamweb.dashboard.access import Request, owned
from spamweb.dashboard.acting import button, tell
from spamweb.dashboard.forms import verbatim
from spamweb.dashboard.paging import page_of, whole_number
from spamweb.errors import Problem
from spamweb.filtering import rule_preview, rules
from spamweb.filtering.models import Receipt, Rule

MAX_LIST_BYTES = 2 * 2**20

_ACTIONS = [("allow", "Allow"), ("hold", "Hold"), ("block", "Block")]
_KINDS = [
    ("", "Address or domain"),
    ("list", "Mailing list"),
    ("subject", "Subject"),
    ("header", "Header"),
    ("pattern", "Pattern"),
]


class RuleForm(forms.Form):
    action = forms.ChoiceField(choices=_ACTIONS)
    kind = forms.TypedChoiceField(label="Match by", choices=_KINDS, required=False, empty_value=None)


class ListForm(RuleForm):
    """Leaves what it has read in `rules`."""

    text = forms.CharField(
        label="What to match",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 2, "autocapitalize": "none", "spellcheck": "false"}),
    )
    file = forms.FileField(label="A list or address book, as text or CSV", required=False, allow_empty_file=True)

    def clean(self) -> None:
        self.rules: list[plain.Rule] = []
        self.keeps_order = False
        if self.errors:
            return
        data = self.cleaned_data
        for field in [name for name in ("text", "file") if data[name] and str(data[name]).strip()] or ["text"]:
            try:
                text = data["text"] if field == "text" else _contents(data["file"])
                self.rules += rule_lists.read(text, data["action"], data["kind"])
                self.keeps_order |= rule_lists.is_export(text)
            except ValueError as error:
                self.add_error(field, str(error))


class EditForm(RuleForm):
    pattern = forms.CharField(label="What to match", widget=verbatim())
    place = forms.IntegerField(label="Place in the list", min_value=1)

    def clean(self) -> None:
        try:
            if not self.errors:
                self.rule = plain.Rule.typed(*(self.cleaned_data[name] for name in ("action", "kind", "pattern")))
        except ValueError as error:
            self.add_error("pattern", str(error))


def _contents(file: Any) -> str:
    if file.size > MAX_LIST_BYTES:
        raise ValueError(f"That file is larger than {MAX_LIST_BYTES >> 20} MB, which no list of rules is.")
    return rule_lists.decode(file.read())


def listed(request: Request) -> HttpResponse:
    form = ListForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            receipt = rules.add_all(request.user, form.rules, keep_order=form.keeps_order)
        except Problem as problem:
            form.add_error("text", str(problem))
        else:
            tell(request, receipt or "Your rules say that already.")
            return redirect("rules")
    sought = request.GET.get("q", "")
    context = {"page": page_of(request, rules.find(request.user, sought)), "total": rules.listed(request.user).count()}
    return render(request, "rules.html", context | {"form": form, "sought": sought})


@require_POST
def preview(request: Request) -> HttpResponse:
    form = ListForm(request.POST)
    found = rule_preview.preview(request.user, form.rules) if form.is_valid() else None
    return render(request, "rules/preview.html", {"form": form, "preview": found})


def edit(request: Request, pk: int) -> HttpResponse:
    rule = owned(request, Rule, pk)
    kind = "" if rule.plain.names_a_sender else rule.kind
    initial = {"action": rule.action, "kind": kind, "pattern": rule.pattern, "place": rule.position + 1}
    form = EditForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            tell(request, rules.change(rule, form.rule, form.cleaned_data["place"] - 1))
            return redirect("rules")
        except Problem as problem:
            form.add_error("pattern", str(problem))
    found = rule_preview.preview(request.user, [rule.plain])
    return render(request, "rule.html", {"rule": rule, "form": form, "preview": found})


@button("rules")
def move(request: Request, pk: int) -> None:
    rules.move(owned(request, Rule, pk), whole_number(request.POST, "to"))


@button("rules")
def delete(request: Request, pk: int) -> Receipt:
    return rules.delete(owned(request, Rule, pk))


@require_safe
def export(request: Request) -> HttpResponse:
    name = content_disposition_header(True, "spamweb-rules.csv") or ""
    table = rule_lists.write(rules.plain(request.user))
    return HttpResponse(table, "text/csv; charset=utf-8", headers={"Content-Disposition": name})


urlpatterns = [
    path("rules/", listed, name="rules"),
    path("rules/preview/", preview, name="preview_rules"),
    path("rules/export/", export, name="export_rules"),
    path("rules/<int:pk>/", edit, name="rule"),
    path("rules/<int:pk>/move/", move, name="move_rule"),
    path("rules/<int:pk>/delete/", delete, name="delete_rule"),
]
