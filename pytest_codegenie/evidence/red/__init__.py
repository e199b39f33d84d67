"""Evidence of whether new tests failed before the change.

`checking` finds the new tests (`new_tests`), runs them with the change taken back and put in again
(`changed_files`), and judges those runs (`judging`). `stubs` adds the names that the base lacks.
`store` keeps the results.
"""
