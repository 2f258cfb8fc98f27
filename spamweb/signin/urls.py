from allauth.account import views as allauth
from allauth.mfa.totp.views import activate_totp
from csp.decorators import csp_update
from django.conf import settings
from django.http import Http404, HttpResponse
from django.urls import include, path, re_path, reverse_lazy

from spamweb.dashboard.access import Request
from spamweb.signin import address, tokens

# Browsers hold a form's redirects to its policy too, and a provider's page may be on a host of its own.
_to_provider = csp_update({"form-action": ["https:", "/".join(settings.OIDC_ISSUER.split("/")[:3])]})
_change_password = allauth.PasswordChangeView.as_view(success_url=reverse_lazy("home"))


def change_password(request: Request) -> HttpResponse:
    if not request.user.has_usable_password():  # another server holds it
        raise Http404
    response: HttpResponse = _change_password(request)
    return response


urlpatterns = [
    path("login/", _to_provider(allauth.login) if settings.OIDC_ISSUER else allauth.login, name="account_login"),
    path("login/disabled/", allauth.account_inactive, name="account_inactive"),
    path("login/again/", allauth.reauthenticate, name="account_reauthenticate"),
    path("logout/", allauth.logout, name="account_logout"),
    path("password/", change_password, name="account_change_password"),
    path("password/reset/", allauth.password_reset, name="account_reset_password"),
    path("password/reset/sent/", allauth.password_reset_done, name="account_reset_password_done"),
    path("password/reset/done/", allauth.password_reset_from_key_done, name="account_reset_password_from_key_done"),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[\w-]+)/$",
        allauth.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("address/", address.change, name="account_email"),
    path("address/<str:key>/", address.confirm, name="confirm_address"),
    path("two-factor/totp/activate/", csp_update({"img-src": ["'self'", "data:"]})(activate_totp)),  # the QR code
    path("two-factor/", include("allauth.mfa.urls")),
    path("tokens/", tokens.listing, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="revoke_token"),
]
if settings.OIDC_ISSUER:
    from allauth.socialaccount import views as social
    from allauth.socialaccount.providers.openid_connect import views as oidc

    urlpatterns += [
        path("oidc/", _to_provider(social.connections), name="socialaccount_connections"),
        path("oidc/cancelled/", social.login_cancelled, name="socialaccount_login_cancelled"),
        re_path(r"^oidc/(?P<provider_id>sso)/login/$", _to_provider(oidc.login), name="openid_connect_login"),
        re_path(r"^oidc/(?P<provider_id>sso)/login/callback/$", oidc.callback, name="openid_connect_callback"),
    ]
