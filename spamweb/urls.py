from django.urls import include, path

urlpatterns = [
    path("", include("spamweb.dashboard.urls")),
    path("", include("spamweb.signin.urls")),
    path("", include("spamweb.operations.urls")),
    path("api/", include("spamweb.api.urls")),
]
