"""A pytest run to `Results`, across xdist workers too."""
