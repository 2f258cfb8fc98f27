from allauth.account import views as allauth
from django.urls import path, reverse_lazy

from spamweb.dashboard.views import admin, home, mail, mailboxes, models, rules, setup, thresholds

urlpatterns = [
    path("", home.home, name="home"),
    path("status/", home.status, name="status"),
    path("setup/<str:token>/", setup.setup, name="setup"),
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path(
        "password/",
        allauth.PasswordChangeView.as_view(success_url=reverse_lazy("home")),
        name="account_change_password",
    ),
    path("mailboxes/new/", mailboxes.connect, name="connect"),
    path("mailboxes/<int:pk>/", mailboxes.details, name="mailbox"),
    path("mailboxes/<int:pk>/filter/", mailboxes.start_filtering, name="start_filtering"),
    path("mailboxes/<int:pk>/watch/", mailboxes.stop_filtering, name="stop_filtering"),
    path("mailboxes/<int:pk>/import/", mailboxes.import_again, name="import_again"),
    path("mailboxes/<int:pk>/disconnect/", mailboxes.disconnect, name="disconnect"),
    path("quarantine/", mail.quarantine, name="quarantine"),
    path("quarantine/<int:pk>/", mail.quarantine, name="quarantine"),
    path("history/", mail.history, name="history"),
    path("history/<int:pk>/", mail.history, name="history"),
    path("messages/<int:pk>/release/", mail.decide, {"is_spam": False}, name="release"),
    path("messages/<int:pk>/report/", mail.decide, {"is_spam": True}, name="report"),
    path("rules/", rules.rules, name="rules"),
    path("rules/<int:pk>/delete/", rules.delete, name="delete_rule"),
    path("thresholds/", thresholds.edit, name="thresholds"),
    path("thresholds/effect/", thresholds.effect, name="threshold_effect"),
    path("thresholds/reset/", thresholds.reset, name="reset_thresholds"),
    path("models/", models.models, name="models"),
    path("models/train/", models.train, name="train"),
    path("admin/", admin.users, name="admin"),
    path("admin/users/<int:pk>/", admin.user_models, name="admin_user"),
    path("admin/users/<int:pk>/lift/", admin.lift, name="lift_rollback"),
    path("admin/versions/<int:pk>/roll-back/", admin.roll_back, name="roll_back"),
]
