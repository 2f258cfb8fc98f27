"""How much of a message or an archive is read. Each is far above what real mail needs."""

MAX_MESSAGE_BYTES = 50 * 2**20
MAX_HEADERS = 1_000  # of one part
MAX_HEADER_BYTES = 2**20  # of all parts together
MAX_PARTS = 1_000
MAX_DEPTH = 50
MAX_DASHED_LINES = 200_000  # each must be compared with the boundaries

TOO_LARGE = f"larger than {MAX_MESSAGE_BYTES >> 20} MB"

MAX_ARCHIVE_DEPTH = 4
MAX_ARCHIVE_FILES = 500_000
MAX_ZIP_INDEX_BYTES = 256 * 2**20
MAX_EXPANSION = 250  # unpacked bytes for each packed one
FREE_EXPANSION_BYTES = 64 * 2**20


class OverLimit(Exception):
    """Its message names the limit."""
