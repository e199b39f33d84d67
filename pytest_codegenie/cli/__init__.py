"""The `codegenie` command: parse arguments, call one function, print."""
