"""Reads mail and tells spam from good mail. A plain library: no Django, Celery or environment variables."""
