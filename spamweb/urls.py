from allauth.account import views as allauth
from django.urls import include, path, reverse_lazy

urlpatterns = [
    path("", include("spamweb.dashboard.urls")),
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path(
        "password/",
        allauth.PasswordChangeView.as_view(success_url=reverse_lazy("home")),
        name="account_change_password",
    ),
]
