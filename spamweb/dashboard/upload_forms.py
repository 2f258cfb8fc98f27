import json
from pathlib import PurePosixPath
from typing import Any

from django import forms

from spamweb.transfers.models import Upload

_LABELS = [("ham", "Good mail"), ("spam", "Spam")]


def _label_field(label: str, unsaid: str) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=label, choices=[("", unsaid), *_LABELS], coerce="spam".__eq__, empty_value=None, required=False
    )


class UploadForm(forms.Form):
    label = _label_field("What is it?", "As its folders and labels say")
    listing = forms.FileField()  # JSON, sent as a file because a folder's list can be long

    def clean_listing(self) -> list[tuple[str, int]]:
        try:
            files = [
                (name.encode(errors="replace").decode(), size) for name, size in json.load(self.cleaned_data["listing"])
            ]
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise forms.ValidationError("Not a list of names and sizes.") from error
        for name, size in files:
            if type(size) is not int or size < 0 or "\0" in name or len(name) > 1_000 or not PurePosixPath(name).parts:
                raise forms.ValidationError("Not a file's name and size.")
        return files


class AnswersForm(forms.Form):
    """A question for each folder whose name did not tell."""

    def __init__(self, upload: Upload, data: Any = None) -> None:
        super().__init__(data, prefix=str(upload.pk))
        self._folders = []
        for number, (folder, count) in enumerate(upload.report.get("questions", [])):
            self._folders.append(folder)
            label = f"{folder}: {count:,} message{'s' * (count > 1)}"
            self.fields[str(number)] = _label_field(label, "Leave it out")

    def answers(self) -> dict[str, bool]:
        given = zip(self._folders, self.cleaned_data.values(), strict=True)
        return {folder: is_spam for folder, is_spam in given if is_spam is not None}
