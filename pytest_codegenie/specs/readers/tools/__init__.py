"""Readers for the files of other requirement tools. Those files say what their requirements are."""
