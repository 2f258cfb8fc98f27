from allauth.account import views as allauth
from django.urls import path, reverse_lazy

from spamweb.dashboard.views import (
    admin,
    connecting,
    files,
    home,
    mail,
    mailboxes,
    models,
    moves,
    rules,
    setup,
    thresholds,
)

urlpatterns = [
    *home.urlpatterns,
    *setup.urlpatterns,
    *connecting.urlpatterns,
    *mailboxes.urlpatterns,
    *moves.urlpatterns,
    *mail.urlpatterns,
    *rules.urlpatterns,
    *thresholds.urlpatterns,
    *models.urlpatterns,
    *admin.urlpatterns,
    *files.urlpatterns,
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path(
        "password/",
        allauth.PasswordChangeView.as_view(success_url=reverse_lazy("home")),
        name="account_change_password",
    ),
]
