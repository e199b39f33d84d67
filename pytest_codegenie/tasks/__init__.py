"""One change, delivered through gates that gather their own evidence."""
