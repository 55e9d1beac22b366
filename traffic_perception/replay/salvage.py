"""Whole copies of what a bag held when the power went. The bag itself is never touched."""

import shutil
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import apsw
from rosbags.interfaces import Connection
from rosbags.rosbag1 import Writer
from rosbags.rosbag1.reader import Header, ReaderError, RecordType, decompressors, normalize, read_bytes, read_uint32
from rosbags.rosbag2.reader import zstd  # type: ignore[attr-defined]

from traffic_perception.camera.files import natural_order

MCAP_MAGIC = b"\x89MCAP0\r\n"
MCAP_CHUNK, MCAP_DATA_END = 0x06, 0x0F
# An end of data, then a footer that points to no index, so that readers scan the file.
MCAP_ENDING = struct.pack("<BQI", MCAP_DATA_END, 4, 0) + struct.pack("<BQQQI", 0x02, 20, 0, 0, 0) + MCAP_MAGIC


def salvage(bag: Path, folder: Path) -> list[Path]:
    """Readable files in `folder`, one for each of the bag's that holds anything."""
    repairs = {".mcap": _mcap, ".db3": _sqlite, ".bag": _ros1}
    copies = []
    for index, file in enumerate(sorted(bag.iterdir(), key=natural_order) if bag.is_dir() else [bag]):
        suffix = Path(file.name.removesuffix(".zstd").removesuffix(".active")).suffix
        if suffix not in repairs or file.stat().st_size == 0:
            continue
        if file.suffix == ".zstd":
            if file.with_suffix("").exists():  # cut off while being compressed
                continue
            with zstd.open(file, "rb") as packed, (file := folder / f"unpacked{suffix}").open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        copies.append(folder / f"{index}{suffix}")
        repairs[suffix](file, copies[-1])
    return copies


def _mcap(source: Path, target: Path) -> None:
    size = source.stat().st_size
    with source.open("rb") as old, target.open("wb") as new:
        new.write(old.read(len(MCAP_MAGIC)))
        while len(prefix := old.read(9)) == 9:
            opcode, length = struct.unpack("<BQ", prefix)
            if opcode in (0, MCAP_DATA_END):
                break
            if length <= size - old.tell():
                new.write(prefix + old.read(length))
            elif opcode != MCAP_CHUNK or old.read(40)[28:32] != bytes(4):
                break  # the records of a chunk with no compression simply follow its 40 bytes of header
        new.write(MCAP_ENDING)


def _sqlite(source: Path, target: Path) -> None:
    broken = target.with_suffix(".broken")
    for ending in ("", "-wal"):  # the newest messages may be in the write-ahead log
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{source}{ending}", f"{broken}{ending}")
    with broken.open("r+b") as file:  # half a page would be read as if the rest were zeros
        page = max(int.from_bytes(file.read(18)[16:], "big"), 512)
        file.truncate(broken.stat().st_size // page * page)
    with closing(apsw.Connection(str(broken))) as old, closing(apsw.Connection(str(target))) as new, new:
        old.execute("PRAGMA writable_schema = ON")  # reads a file that is shorter than its header says
        for table, definition in old.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall():
            if table.isidentifier() and not table.startswith("sqlite_"):
                new.execute(definition)
                with suppress(apsw.CorruptError, apsw.IOError):
                    for row in old.execute(f"SELECT * FROM {table}"):
                        new.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)
        new.execute("CREATE INDEX timestamp_idx ON messages (timestamp ASC)")
    broken.unlink()


def _ros1(source: Path, target: Path) -> None:
    connections: dict[bytes, Connection] = {}
    with source.open("rb") as old, Writer(target) as new:
        if old.readline(16) != b"#ROSBAG V2.0\n":
            raise ReaderError("not a ROS 1 bag")
        for header, data in _ros1_records(old):
            kind = header.get_uint8("op")
            if kind == RecordType.CONNECTION and header["conn"] not in connections:
                about = Header.read(BytesIO(struct.pack("<I", len(data)) + data))
                connections[header["conn"]] = new.add_connection(
                    normalize(header.get_string("topic")),
                    about.get_string("type").replace("/", "/msg/"),
                    msgdef=about.get_string("message_definition"),
                    md5sum=about.get_string("md5sum"),
                    callerid=str(len(connections)),  # tells apart two publishers of one topic
                )
            elif kind == RecordType.MSGDATA:
                new.write(connections[header["conn"]], header.get_time("time"), data)


def _ros1_records(file: BinaryIO) -> Iterator[tuple[Header, bytes]]:
    with suppress(ReaderError, OSError, RuntimeError, ValueError):  # where the file breaks off
        while True:
            header, length = Header.read(file), read_uint32(file)
            if header.get_uint8("op") != RecordType.CHUNK:
                yield header, read_bytes(file, length)
            elif (compression := header.get_string("compression")) != "none":
                yield from _ros1_records(BytesIO(decompressors[compression](read_bytes(file, length))))
