"""Rules, thresholds, verdicts and the corrections that users make."""
