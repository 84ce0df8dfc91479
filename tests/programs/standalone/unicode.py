import random
from collections import Counter, deque

rng = random.Random(2)
ALPHABET = "aA1 '\"\\\n\t\0\x7f\x85\xa0\xadßéÿİıǅΣς\u0345.’ﬁ€٣²\u2028\ud800\udc80\U00010400\U0001f600"

def digest(text):
    total = 0
    for character in text:
        total = (total * 31 + ord(character)) % 1000003
    return total

def main():
    for start in range(0, 0x20000, 512):
        block = [chr(point) for point in range(start, start + 512)]
        text = " ".join(block)
        print([digest(each) for each in (text.lower(), text.upper(), text.title(), text.casefold(), text.swapcase(), repr(text))],
              sum([c.isalpha() + 2 * c.isdigit() + 4 * c.isspace() + 8 * c.isupper() + 16 * c.islower() + 32 * c.isalnum() + 64 * c.isdecimal() for c in block]))
    for _ in range(2000):
        text = "".join([rng.choice(ALPHABET) for _ in range(rng.randrange(7))])
        part = "".join([rng.choice(text + "a") for _ in range(rng.randrange(2))])
        print(ascii([text.lower(), text.title(), text.capitalize(), text.replace(part, "é€"[:len(text) % 3], rng.randrange(-1, 3)), text[1:], text * 2,
                     text + part, text.strip(), f"{text!r:>9}"]), text.find(part), text.rfind(part), text.count(part), text < part, hash(text), part in text)
        for codec in range(5):
            try:
                data = bytes(bytearray([rng.choice([65, 0x80, 0xa0, 0xc3, 0xe0, 0xed, 0xf0, 0x90, 0xf4, 0xff]) for _ in range(rng.randrange(5))]))
                if codec < 3: print(text.encode() if codec == 0 else text.encode("ascii") if codec == 1 else text.encode("latin-1"))
                else: print(ascii(data.decode() if codec == 3 else data.decode("ascii")), data + data, hash(data))
            except UnicodeError as error:
                print(type(error).__name__, error)
    print(set("pear fig é plum".split()) | {"kiwi"}, (), {2: (0.5,)}, [None, b"x", "é"], frozenset([1]), set(), range(1, 9, 2))
    print(deque([1], 3), deque(["a"]), Counter("abb"), "%s and %5s" % ([1], None), "{} {}".format((1, "a"), True))

main()
