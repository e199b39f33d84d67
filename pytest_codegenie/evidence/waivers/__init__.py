"""Waivers: stated reasons why a test has no assertion, or need not notice broken code."""
