"""Account for every file and ID among the specs, apart from the readers.

No reader knows every form. So this pass lists what could matter, and each is then used, set aside by a rule
that has a name, or reported. It must stay much simpler than the readers, and share no parsing with them.
"""
