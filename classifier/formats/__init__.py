"""One reader for each kind of mail file. `classifier.files` is the way in."""
