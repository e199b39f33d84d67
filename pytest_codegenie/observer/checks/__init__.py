"""Find out whether a test really ran a check that could have failed it.

`importing` puts a call before each of the `sites` in the tests' own files. When a test gets there, `judging`
asks whether the condition can be false (`conditions`), whether a failure would get out (`swallowing`), and
whether the check sees anything but the test's own values (`origins`). `recorder` is the pytest plugin.

What cannot be told counts as a check, so that no real test is called hollow.
"""

#: The name that the recorder is registered under. A run has at most one.
RECORDER = "codegenie-checks"
