"""Pending work and its progress. The database is the record; Celery carries only ids."""
