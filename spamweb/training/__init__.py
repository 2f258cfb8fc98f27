"""Model versions: training them, going live, rolling back."""
