"""The project's names: merges, vocabularies and classes. Start with `merging`."""
