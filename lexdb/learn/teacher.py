"""A Hugging Face text classifier, as a source of labels. It needs the extra `models`."""

import hashlib
import html
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lexdb.errors import LexdbError, listed, quoted
from lexdb.formats.posts.labels import USUAL_LABELS, plain_label
from lexdb.model.classes import LABELS
from lexdb.text.jit import Array

try:
    import torch
    import transformers
except ModuleNotFoundError:
    raise LexdbError("--model needs PyTorch and Transformers. In lexdb's folder: pip install '.[models]'") from None

BATCH_TOKENS = 1024
MOST_TOKENS = 512


class Teacher:
    def __init__(self, model: str, label_map: Mapping[str, str], threads: int) -> None:
        folder = Path(model).expanduser()
        if model.startswith((".", "/", "~")) and not folder.is_dir():
            raise LexdbError(f"--model {quoted(model, 200)}: no such folder")
        self._tokenizer, self._model = _load(str(folder) if folder.is_dir() else model)
        self._classes = _class_matrix(list(self._model.config.id2label.values()), label_map)
        # A model that was trained again, or is mapped in another way, is another coder.
        head = list(self._model.parameters())[-2:]
        content = b"".join(it.detach().float().numpy().tobytes() for it in head) + self._classes.tobytes()
        self.name = f"{folder.resolve().name if folder.is_dir() else model}#{hashlib.sha256(content).hexdigest()[:6]}"
        torch.set_num_threads(threads)
        device = torch.accelerator.current_accelerator(check_available=True)
        halves = device is None and any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
        self._model.to(device or "cpu", torch.bfloat16 if halves else torch.float32).eval()

    def probabilities(self, texts: Sequence[str]) -> Array:
        """Texts by classes. A text past the model's limit is judged by its beginning."""
        limit = min(self._tokenizer.model_max_length, MOST_TOKENS)
        tokens = self._tokenizer(list(map(as_a_model_reads, texts)), truncation=True, max_length=limit)["input_ids"]
        # Longest first, in batches of like length, so that little of the work is padding.
        waiting, found = np.argsort([-len(it) for it in tokens], kind="stable"), np.empty((len(texts), len(LABELS)))
        while len(waiting):
            rows, waiting = np.split(waiting, [max(BATCH_TOKENS // len(tokens[waiting[0]]), 1)])
            inputs = self._tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt")
            with torch.inference_mode():
                logits = self._model(**inputs.to(self._model.device)).logits
            found[rows] = logits.float().softmax(-1).cpu().numpy() @ self._classes
        found /= np.maximum(found.sum(axis=1, keepdims=True), 1e-12)
        return found


def as_a_model_reads(text: str) -> str:
    """Without escapes, and with handles and links as the models of tweets were shown them."""
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), html.unescape(text))
    text = re.sub(r"https?://\S+", "http", re.sub(r"(?<!\w)@\w+", "@user", text))
    return " ".join(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split())


def _load(model: str) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        classifier, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
            model, trust_remote_code=False, output_loading_info=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(model, trust_remote_code=False)
    except (OSError, ValueError) as error:
        cause = quoted(str(error).partition("\n")[0], 200)
        raise LexdbError(
            f"--model {quoted(model, 200)} is no folder or Hugging Face name that loads: {cause}"
        ) from None
    if loading["missing_keys"]:
        raise LexdbError(
            f"--model {quoted(model, 200)} was not trained to classify text, so its labels would be random"
        )
    return tokenizer, classifier


def _class_matrix(names: list[str], label_map: Mapping[str, str]) -> Array:
    """The model's classes by ours. Several of its may be one of ours, and one mapped to `none` is left out."""
    ours = [(USUAL_LABELS | dict(label_map)).get(plain_label(name)) for name in names]
    is_stray = not set(label_map) <= set(map(plain_label, names))
    if is_stray or None in ours or not {"negative", "positive"} <= set(ours):
        raise LexdbError(
            f"the model's classes are {listed(names, 30)}. Say what each means, with a negative and a positive among "
            f"them: --label-map '{names[0]}=negative,…,{names[-1]}=positive'"
        )
    return np.array([[name == label for label in LABELS] for name in ours], np.float32)
