"""The encoder that this site is set to use."""

from pathlib import Path

from django.conf import settings

from classifier.bert.source import EncoderSource


def source() -> EncoderSource:
    setting = settings.ENCODER
    folder = Path(setting).expanduser()
    name = "" if setting.lower() == "none" else str(folder.resolve()) if folder.is_dir() else setting
    return EncoderSource(name, settings.DATA_DIR / "encoders")


def fingerprint() -> str:
    """Empty until the encoder has been prepared."""
    prepared = source().prepared()
    return prepared.fingerprint if prepared else ""
