from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # step, done, total (0 if not known)
