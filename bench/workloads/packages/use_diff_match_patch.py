"""Edits a text at random, finds the differences, and applies them as a patch to a copy that has drifted."""

import random
import sys
import zlib

from diff_match_patch import diff_match_patch


def edited(words, vocabulary, rng, edits):
    words = list(words)
    for _ in range(edits):
        start = rng.randrange(len(words))
        words[start : start + rng.randrange(4)] = rng.choices(vocabulary, k=rng.randrange(4))
    return words


def main(documents):
    rng = random.Random(1)
    vocabulary = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(500)]
    vocabulary += [word + ".\n" for word in vocabulary[:40]]
    differ = diff_match_patch()
    # With a time limit the answer would depend on the speed.
    differ.Diff_Timeout = 0
    for _ in range(documents):
        words = rng.choices(vocabulary, k=600)
        old, new, drifted = (" ".join(edited(words, vocabulary, rng, edits)) for edits in (0, 30, 10))
        differences = differ.diff_main(old, new, False)
        differ.diff_cleanupSemantic(differences)
        patch = differ.patch_toText(differ.patch_make(old, differences))
        merged, applied = differ.patch_apply(differ.patch_fromText(patch), drifted)
        print(differ.diff_levenshtein(differences), sum(applied), zlib.crc32((patch + merged).encode()))


main(int(sys.argv[1]))
