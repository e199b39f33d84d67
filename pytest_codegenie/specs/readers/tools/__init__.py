"""The files of other requirement tools, one module per format."""
