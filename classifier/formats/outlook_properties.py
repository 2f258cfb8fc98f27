"""The numbered properties in a .msg file (MS-OXMSG)."""

import struct
from email.utils import quote
from io import BytesIO

from olefile import OleFileIO

from classifier.decoding import decode, likely_charset
from classifier.limits import MAX_PARTS

_CODEPAGE, _LOCALE = 0x3FFD, 0x3FF1
CHARSETS = {874: "windows-874", 932: "cp932", 936: "gbk", 949: "cp949", 950: "big5", 20866: "koi8-r", 21866: "koi8-u"}
CHARSETS |= {51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65001: "utf-8"}
CHARSETS |= dict.fromkeys((50220, 50221, 50222), "iso-2022-jp")
CHARSETS |= {page: f"windows-{page}" for page in range(1250, 1259)}
CHARSETS |= {28590 + part: f"iso-8859-{part}" for part in range(1, 16)}
_LOCALE_CODEPAGES = {0x0411: 932, 0x0804: 936, 0x0412: 949, 0x0404: 950, 0x0419: 1251, 0x0405: 1250, 0x0415: 1250}


class BoundedFile(OleFileIO):  # type: ignore[misc]
    """Refuses to read more than the file holds, as a crafted one would have it do by going round in circles."""

    def __init__(self, data: bytes) -> None:
        super().__init__()
        self._allowance = 4 * len(data)
        shift, small_shift, tables, small_tables, indexes = struct.unpack_from("<HH10xI16xI4xI", data, 30)
        if shift not in (9, 12) or small_shift != 6 or (tables + small_tables + indexes) << shift > len(data):
            raise ValueError("its header does not fit its size")
        self.open(BytesIO(data))

    def _open(self, start: int, size: int = 0x7FFFFFFF, force_FAT: bool = False) -> BytesIO:
        self._allowance -= 0 if size == 0x7FFFFFFF and force_FAT else size
        if self._allowance < 0:
            raise ValueError("its parts are larger than the whole")
        stream: BytesIO = super()._open(start, size, force_FAT)
        return stream


class Properties:
    """Those of the message, or of one of its recipients or attachments."""

    def __init__(self, file: OleFileIO, folder: str = "", charset: str = "") -> None:
        self._file, self._folder = file, folder
        table = self._stream("__properties_version1.0")[8 if folder else 32 :]
        rows = struct.iter_unpack("<HH4xQ", table[: len(table) // 16 * 16])
        self.numbers: dict[int, int] = {tag: value if kind == 0x40 else value & 0xFFFFFFFF for kind, tag, value in rows}
        codepage = self.numbers.get(_CODEPAGE) or _LOCALE_CODEPAGES.get(self.numbers.get(_LOCALE, 0), 0)
        self.charset = charset or CHARSETS.get(codepage, "")

    def binary(self, tag: int, kind: int = 0x0102) -> bytes:
        return self._stream(f"__substg1.0_{tag:04X}{kind:04X}")

    def text(self, tag: int) -> str:
        if wide := self.binary(tag, 0x001F):
            return decode(wide, "utf-16le")
        narrow = self.binary(tag, 0x001E)
        return decode(narrow, self.charset or likely_charset(narrow))

    def line(self, tag: int) -> str:
        return " ".join(self.text(tag)[:4_000].split())

    def mailbox(self, name: int, addresses: tuple[int, ...]) -> str:
        """Exchange often gives an address of its own kind, which has no @."""
        address = next((f" <{address}>" for address in map(self.line, addresses) if "@" in address), "")
        return f'"{quote(self.line(name))}"{address}' if self.line(name) else address.strip()

    def _stream(self, name: str) -> bytes:
        path = self._folder + name
        return bytes(self._file.openstream(path).read()) if self._file.exists(path) else b""


def each(file: OleFileIO, prefix: str, charset: str) -> list[Properties]:
    names = sorted(entry.name for entry in file.root.kids if entry.name.startswith(prefix))
    return [Properties(file, f"{name}/", charset) for name in names[: MAX_PARTS - 2]]
