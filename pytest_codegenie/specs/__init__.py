"""Documents to a `Catalog` of requirements and planned cases."""
