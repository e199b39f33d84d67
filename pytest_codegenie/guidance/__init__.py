"""Which guidance files an agent harness really loads, and what shadows them."""
