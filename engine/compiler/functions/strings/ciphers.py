"""AES in the modes that Snowflake offers. No message here quotes an argument, since any of them may be a secret."""

import hashlib
import os
from functools import lru_cache
from typing import Any, NamedTuple, Self

from snowpond.engine.base.errors import Condition, SqlError, invalid

_BLOCK_BYTES = 16
_IV_BYTES = {"GCM": 12, "ECB": 0, "CBC": 16, "CTR": 16, "OFB": 16, "CFB": 16}
_SALT, _ROUNDS = b"snowpond", 10_000
"""Stores hold what was encrypted with these, so they never change. Snowflake keeps its own salt secret."""


class Encrypted(NamedTuple):
    iv: bytes
    ciphertext: bytes
    tag: bytes


class Method(NamedTuple):
    mode: str
    is_padded: bool

    @classmethod
    def named(cls, name: str) -> Self:
        """From `AES[-mode][/pad:padding]`."""
        cipher, _, padding = "".join(name.upper().split()).partition("/")
        algorithm, _, mode = cipher.partition("-")
        mode = mode or "GCM"
        if algorithm != "AES" or mode not in _IV_BYTES or padding not in ("", "PAD:PKCS", "PAD:NONE"):
            message = f"Malformed encryption method: expected AES-<{'|'.join(_IV_BYTES)}>[/pad:<PKCS|NONE>]"
            raise invalid(message, Condition.INVALID_ARGUMENT)
        return cls(mode, mode in ("ECB", "CBC") and padding != "PAD:NONE")

    def encrypt(self, plain: bytes, key: bytes, iv: bytes | None, aad: bytes | None) -> Encrypted:
        """With no `iv`, a random one is drawn."""
        if iv is None or self.mode == "ECB":
            iv = os.urandom(_IV_BYTES[self.mode])
        encryptor = self._cipher(key, iv, aad).encryptor()
        if aad:
            encryptor.authenticate_additional_data(aad)
        if self.is_padded:
            padder = _padding().padder()
            plain = padder.update(plain) + padder.finalize()
        elif self.mode in ("ECB", "CBC") and len(plain) % _BLOCK_BYTES:
            message = f"Without padding, the data's size must be a multiple of the block size ({_BLOCK_BYTES} bytes)"
            raise invalid(message, Condition.INVALID_ARGUMENT)
        ciphertext = encryptor.update(plain) + encryptor.finalize()
        return Encrypted(iv, ciphertext, encryptor.tag if self.mode == "GCM" else b"")

    def decrypt(self, encrypted: Encrypted, key: bytes, aad: bytes | None) -> bytes:
        from cryptography.exceptions import InvalidTag

        decryptor = self._cipher(key, encrypted.iv, aad).decryptor()
        if aad:
            decryptor.authenticate_additional_data(aad)
        try:
            plain: bytes = decryptor.update(encrypted.ciphertext)
            plain += decryptor.finalize_with_tag(encrypted.tag) if self.mode == "GCM" else decryptor.finalize()
            if self.is_padded:
                unpadder = _padding().unpadder()
                plain = unpadder.update(plain) + unpadder.finalize()
        except (InvalidTag, ValueError):
            message = "Decryption failed. Check encrypted data, key, AAD, or AEAD tag."
            raise SqlError(message, Condition.DECRYPTION_FAILED) from None
        return plain

    def split(self, joined: bytes) -> Encrypted:
        """The parts of what ENCRYPT returns."""
        start, end = _IV_BYTES[self.mode], len(joined) - (_BLOCK_BYTES if self.mode == "GCM" else 0)
        if end < start:
            raise invalid("Decryption failed. The encrypted data is too short.", Condition.DECRYPTION_FAILED)
        return Encrypted(joined[:start], joined[start:end], joined[end:])

    def _cipher(self, key: bytes, iv: bytes, aad: bytes | None) -> Any:
        from cryptography.hazmat.decrepit.ciphers import modes as feedback_modes
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        if len(key) not in (16, 24, 32):
            message = f"Key size of {8 * len(key)} bits not found for encryption algorithm AES"
            raise invalid(message, Condition.INVALID_ARGUMENT)
        if aad and self.mode != "GCM":
            raise invalid(f"Encryption mode {self.mode} does not support AAD", Condition.INVALID_ARGUMENT)
        if self.mode == "ECB":
            return Cipher(algorithms.AES(key), modes.ECB())
        if len(iv) != _IV_BYTES[self.mode]:
            message = f"IV/Nonce of size {8 * len(iv)} bits needs to be of size of {8 * _IV_BYTES[self.mode]} bits"
            raise invalid(f"{message} for encryption mode {self.mode}", Condition.INVALID_ARGUMENT)
        mode = getattr(feedback_modes if self.mode in ("OFB", "CFB") else modes, self.mode)
        return Cipher(algorithms.AES(key), mode(iv))


@lru_cache(maxsize=16)
def key_from(passphrase: str) -> bytes:
    return hashlib.pbkdf2_hmac("sha256", passphrase.encode(), _SALT, _ROUNDS)


def _padding() -> Any:
    from cryptography.hazmat.primitives.padding import PKCS7

    return PKCS7(8 * _BLOCK_BYTES)
