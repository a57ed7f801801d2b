"""Remake notebooks/studies/language_models.npz from two models. `make language-models` runs this.

Each array has a row for each position, except `draws`, whose rows belong to the positions `drawn`.
"""

import tomllib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

HERE = Path(__file__).parent
DATA = HERE.parents[1] / "notebooks/studies/language_models.npz"
INPUTS = tomllib.loads((HERE / "texts.toml").read_text(encoding="utf-8"))
MODELS = {  # each one's repository and revision
    "GPT-2": ("openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e"),
    "SmolLM2": ("HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"),
}
TEXT_TOKENS, ANSWER_TOKENS, TOP = 300, 32, 100
EVERY, DRAWS = 20, 1000  # tokens are drawn at every 20th position

Passage = tuple[str, torch.Tensor, torch.Tensor]  # a name, its tokens, and the logits before each


def read_texts(model: AutoModelForCausalLM, tokenizer: AutoTokenizer) -> Iterator[Passage]:
    for name, text in INPUTS["texts"].items():
        ids = tokenizer(text, return_tensors="pt").input_ids[:, : TEXT_TOKENS + 1]
        yield name, ids[0, 1:], model(ids).logits[0, :-1]


def answer_prompts(model: AutoModelForCausalLM, tokenizer: AutoTokenizer) -> Iterator[Passage]:
    """Greedy answers, up to and including the token that ends them."""
    chats = [[{"role": "user", "content": prompt}] for prompt in INPUTS["prompts"]]
    batch = tokenizer.apply_chat_template(
        chats, add_generation_prompt=True, padding=True, return_dict=True, return_tensors="pt"
    )
    made = model.generate(
        **batch,
        do_sample=False,
        max_new_tokens=ANSWER_TOKENS,
        output_logits=True,
        return_dict_in_generate=True,
    )
    answers, logits = made.sequences[:, batch.input_ids.shape[1] :], torch.stack(made.logits, 1)
    for prompt, ids, scores in zip(INPUTS["prompts"], answers, logits, strict=True):
        ends = (ids == tokenizer.eos_token_id).nonzero()
        length = int(ends[0]) + 1 if len(ends) else len(ids)
        yield prompt, ids[:length], scores[:length]


def positions() -> Iterator[tuple[str, str, str, np.ndarray]]:
    """The source, the passage, the token and the whole softmax at each position."""
    for name, (repository, revision) in MODELS.items():
        tokenizer = AutoTokenizer.from_pretrained(repository, revision=revision)
        tokenizer.padding_side = "left"
        model = AutoModelForCausalLM.from_pretrained(repository, revision=revision, dtype="float32")
        sources = {f"{name} reading": read_texts}
        if tokenizer.chat_template:
            sources[f"{name} answering"] = answer_prompts
        for source, passages in sources.items():
            for passage, ids, logits in passages(model, tokenizer):
                for token, row in zip(ids, logits, strict=True):
                    yield source, passage, tokenizer.decode(token), row.double().softmax(0).numpy()


def main() -> None:
    torch.set_grad_enabled(False)
    torch.set_num_threads(1)  # the order of a sum, and so its last digit, depends on the threads
    rng, rows, drawn, draws = np.random.default_rng(0), [], [], []
    for i, (source, passage, token, p) in enumerate(positions()):
        top = np.sort(p)[: -TOP - 1 : -1].astype(np.float32)
        rows.append((source, passage, token, len(p), -(p * np.log(p)).sum(), top))
        if i % EVERY == 0:
            drawn.append(i)
            draws.append(rng.choice(len(p), DRAWS, p=p).astype(np.uint16))
    names = ["source", "passage", "token", "K", "entropy", "top"]
    arrays = dict(zip(names, zip(*rows, strict=True), strict=True))
    np.savez_compressed(DATA, **arrays, drawn=drawn, draws=draws)
    print(f"Wrote {len(rows):,} positions to {DATA.name}")


if __name__ == "__main__":
    main()
