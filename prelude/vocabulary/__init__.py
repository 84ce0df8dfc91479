"""Models of the vocabulary, read with `hasten.vocabulary.portable` only if a program imports it."""
