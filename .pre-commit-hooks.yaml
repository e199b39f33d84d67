- id: codegenie-check
  name: codegenie check
  description: Check the specs, the markers and the lock. It collects the tests, and runs none.
  entry: codegenie check
  # Collecting imports the project's tests, so it takes the project's own environment.
  language: system
  pass_filenames: false
  # A spec can be of almost any type, and pre-commit does not count a deleted file as changed.
  always_run: true
