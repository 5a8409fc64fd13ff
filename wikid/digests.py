"""Short fingerprints. Ids in the vault are made of them, so the method never changes."""

import hashlib


def digest(*parts: object, length: int = 12) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="surrogatepass")).hexdigest()[:length]
