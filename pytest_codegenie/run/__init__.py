"""A pytest run to `Results`, across xdist workers too.

`start.py` sets it up, `collector.py` watches collection, and `controller.py` takes it from there to the end.
"""
