"""Running a site: which processes are up, metrics, and backups."""
