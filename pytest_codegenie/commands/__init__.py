"""One typed function per command. None parses arguments, prints, or reads the working folder."""
