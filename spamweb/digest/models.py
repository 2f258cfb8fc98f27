from calendar import day_name
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.db import models

from spamweb.accounts.models import User
from spamweb.corpus.models import Message
from spamweb.mailboxes.models import Account


class Schedule(models.Model):
    """When and where a user gets their digest. Without one, they get none."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    weekdays = models.JSONField()  # Monday is 0
    hours = models.JSONField()
    time_zone = models.CharField(max_length=64)
    account = models.ForeignKey(Account, models.CASCADE, null=True)  # it is placed in that inbox, or else
    address = models.EmailField(blank=True)  # sent there
    due_at = models.DateTimeField()
    sent_at = models.DateTimeField(null=True)

    WEEKDAYS = list(enumerate(day_name))

    def next_after(self, moment: datetime) -> datetime:
        """By the user's clock, so that the hour holds when summer time begins or ends."""
        zone = ZoneInfo(self.time_zone)
        days = [moment.astimezone(zone).date() + timedelta(ahead) for ahead in range(8)]
        days = [day for day in days if day.weekday() in self.weekdays]
        times = (datetime.combine(day, time(hour), zone) for day in days for hour in sorted(self.hours))
        return next(at for at in times if at > moment)


class Announced(models.Model):
    """A message that a digest has told of."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True)
