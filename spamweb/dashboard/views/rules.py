from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from spamweb.dashboard.access import Request, owned
from spamweb.dashboard.forms import RuleForm
from spamweb.filtering.models import Rule
from spamweb.filtering.rules import add


def rules(request: Request) -> HttpResponse:
    form = RuleForm(request.POST or None)
    if form.is_valid():
        action, pattern = form.cleaned_data["action"], form.cleaned_data["pattern"]
        add(request.user, action, None, pattern)
        messages.success(request, f"New mail from {pattern} is {action}ed.")
        return redirect("rules")
    listed = Rule.objects.filter(user=request.user).order_by("action", "pattern")
    return render(request, "rules.html", {"form": form, "rules": listed})


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    rule = owned(request, Rule, pk)
    rule.delete()
    messages.success(request, f"Removed the rule for {rule.pattern}.")
    return redirect("rules")


urlpatterns = [
    path("rules/", rules, name="rules"),
    path("rules/<int:pk>/delete/", delete, name="delete_rule"),
]
