"""An invented language with verb-final order, suffixes and awkward letters, and Spanish sentences to go with it."""

import random

NOUNS = {
    "perro": "allqu", "gato": "m+tsu", "niño": "wawa", "zorro": "atuq", "maestro": "mbo'ehára", "pez": "kʷalu",
    "caballo": "kawaru", "abuelo": "machu", "cóndor": "kuntur", "ratón": "ukucha", "vecino": "ọ̀rẹ́", "sapo": "hag̃ua",
}  # fmt: skip
VERBS = {
    "mira": "qhawan",
    "busca": "maskhan",
    "quiere": "munan",
    "llama": "waqyan",
    "sigue": "qatin",
    "ayuda": "yanapan",
}
ADJECTIVES = {"grande": "hatun", "pequeño": "huchuy", "blanco": "yuraq", "viejo": "ka³ni²", "alegre": "kusi"}


def sentence_pairs(count, seed=0):
    """Distinct pairs of Spanish and the invented language."""
    chance, pairs = random.Random(seed), {}
    while len(pairs) < count:
        subject, thing = chance.sample(list(NOUNS), 2)
        verb, adjective = chance.choice(list(VERBS)), chance.choice(list(ADJECTIVES))
        target = f"{ADJECTIVES[adjective]} {NOUNS[subject]} {NOUNS[thing]}ta {VERBS[verb]}."
        pairs[f"El {subject} {adjective} {verb} al {thing}."] = target[0].upper() + target[1:]
    return list(pairs.items())


def write_tsv(path, pairs, header=("es", "toy")):
    path.write_text("".join("\t".join(row) + "\n" for row in [header, *pairs] if row), "utf-8")
    return path
