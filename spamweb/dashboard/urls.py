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
]
