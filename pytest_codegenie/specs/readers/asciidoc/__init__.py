"""Read AsciiDoc. Python has no well-kept parser for it, so the parts that carry requirements are parsed here."""
