"""Every fingerprint is BLAKE3, written as `blake3:` and 64 hex digits."""

from __future__ import annotations

from blake3 import blake3

HASH_PATTERN = r"^blake3:[0-9a-f]{64}$"


def content_hash_bytes(data: bytes) -> str:
    return written(blake3(data))


def written(hasher: blake3) -> str:
    return f"blake3:{hasher.hexdigest()}"
