class Problem(Exception):
    """A failure whose message tells a user what happened and what to do. Pages and commands show it as it is."""
