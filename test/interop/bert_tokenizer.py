"""BERT's tokenizer in the `tokenizers` library, from a vocabulary file, with the settings of the released models."""
import json

from tokenizers import Tokenizer


def describe(vocabulary_path, lowercase):
    """The content of a tokenizer.json."""
    with open(vocabulary_path, encoding="utf-8") as file:
        vocab = {line.rstrip("\n"): index for index, line in enumerate(file)}
    flags = dict(special=True, single_word=False, lstrip=False, rstrip=False, normalized=False)
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    return dict(
        version="1.0",
        added_tokens=[dict(id=vocab[piece], content=piece, **flags) for piece in specials],
        normalizer=dict(
            type="BertNormalizer", clean_text=True, handle_chinese_chars=True, strip_accents=None, lowercase=lowercase
        ),
        pre_tokenizer=dict(type="BertPreTokenizer"),
        post_processor=None,
        decoder=None,
        model=dict(
            type="WordPiece", unk_token="[UNK]", continuing_subword_prefix="##", max_input_chars_per_word=100, vocab=vocab
        ),
    )


def load(vocabulary_path, lowercase=False):
    return Tokenizer.from_str(json.dumps(describe(vocabulary_path, lowercase))).compile()
