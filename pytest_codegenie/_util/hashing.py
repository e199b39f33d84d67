"""Hashes of content. Each is BLAKE3, written as `blake3:` and 64 hex digits."""

from __future__ import annotations

from blake3 import blake3

HASH_PATTERN = r"^blake3:[0-9a-f]{64}$"


def content_hash_bytes(data: bytes) -> str:
    """Return the hash of the bytes, in its written form."""
    return format_hash(blake3(data))


def format_hash(hasher: blake3) -> str:
    """Return the hash of what the hasher was fed, as `blake3:` and 64 hex digits."""
    return f"blake3:{hasher.hexdigest()}"
