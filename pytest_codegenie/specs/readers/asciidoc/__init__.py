"""Read AsciiDoc. Python has no well-kept parser for it, so what can carry requirements is parsed here."""
