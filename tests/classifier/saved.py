"""Messages as mail programs save them."""

import csv
import io
import re
import struct
import tarfile
import zipfile

ENVELOPE = b"From ann@friends.example Mon Jan  4 10:00:00 2027\n"


def mbox(messages, kind="mboxrd"):
    saved = []
    for raw in messages:
        if kind != "mboxcl2":
            raw = re.sub(rb"(?m)^(>*From )" if kind == "mboxrd" else rb"(?m)^(From )", rb">\1", raw)
        if kind.startswith("mboxcl"):
            raw = b"Content-Length: %d\n" % len(raw.partition(b"\n\n")[2]) + raw
        saved.append(ENVELOPE + raw + b"\n")
    return b"".join(saved)


def takeout(labelled):
    return mbox(b"X-GM-THRID: 1\nX-Gmail-Labels: %s\n%s" % (labels.encode(), raw) for labels, raw in labelled)


def emlx(raw, flags=1):
    plist = b'<?xml version="1.0"?>\n<plist><dict><key>flags</key>\n<integer>%d</integer></dict></plist>\n' % flags
    return b"%-10d\n" % len(raw) + raw + plist


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def msg(properties):
    """A compound file with these properties, by tag: text, 8-bit text as a bytearray, bytes or a number."""
    numbers = [struct.pack("<HHIQ", 3, tag, 0, value) for tag, value in properties.items() if isinstance(value, int)]
    streams = {"__properties_version1.0": bytes(32) + b"".join(numbers)}
    for tag, value in properties.items():
        if kind := {str: 0x1F, bytearray: 0x1E, bytes: 0x102}.get(type(value)):
            streams[f"__substg1.0_{tag:04X}{kind:04X}"] = value.encode("utf-16le") if kind == 0x1F else bytes(value)
    free, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, sibling, child, start, size):
        name = f"{name}\0".encode("utf-16le")
        return struct.pack("<64sHBBIII36xIQ", name, len(name), kind, 1, free, sibling, child, start, size)

    def append(table, store, data, unit):
        start, count = len(table), -(-len(data) // unit)
        table += [*range(start + 1, start + count), end]
        store += data.ljust(count * unit, b"\0")
        return start

    small_table, small, entries = [], bytearray(), []
    for number, (name, data) in enumerate(streams.items(), 1):
        sibling = number + 1 if number < len(streams) else free
        entries.append(entry(name, 2, sibling, free, append(small_table, small, data, 64), len(data)))
    table, sectors = [0xFFFFFFFD], bytearray()
    small_table_at = append(table, sectors, struct.pack(f"<{len(small_table)}I", *small_table), 512)
    root = entry("Root Entry", 5, free, 1, append(table, sectors, small, 512), len(small))
    directory_at = append(table, sectors, root + b"".join(entries), 512)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, directory_at, 0, 4096, small_table_at, 1, end, 0, 0
    )
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff") + bytes(sectors)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
