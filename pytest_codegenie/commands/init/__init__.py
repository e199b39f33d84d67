"""`codegenie init`: propose a configuration from what the project already has."""
