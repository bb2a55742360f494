"""Time a whole probe run beside a plain batched encoding of the same sentences.

    python -m benchmarks.probe google-bert/bert-base-multilingual-cased

The run is the command as a process: loading, every layer, three seeds and the random control. The
plain encoding has its model loaded, and its sentences sorted by length so that little is padded.
"""

import argparse
import tempfile
import time

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.measuring import COMMAND, hardware, process
from ellipsis_bench.running.jobs import prepare
from ellipsis_bench.tasks.sources import Sources

BATCH_SIZE = 32


def plain_seconds(name: str, device: str) -> float:
    [job] = prepare("dutch-probe", Sources())
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, dtype=torch.float32).to(device)
    texts = sorted(
        (item.sentence.text for item in job.items), key=lambda t: len(tokenizer(t).input_ids)
    )
    start = time.perf_counter()
    with torch.inference_mode():
        for first in range(0, len(texts), BATCH_SIZE):
            batch = tokenizer(texts[first : first + BATCH_SIZE], padding=True, return_tensors="pt")
            model(**batch.to(device), output_hidden_states=True).last_hidden_state.cpu()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("-o", "--output-dir", help="keep the result here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        command = ["run", args.model, "-t", "dutch-probe", "--overwrite", "--device", args.device]
        ours = process(COMMAND, *command, "-o", args.output_dir or scratch)
    plain = plain_seconds(args.model, args.device)
    print(f"\n{args.model}, {hardware(args.device)}")
    print(f"probe run: {ours}")
    print(f"plain encoding: {plain:.0f} s; the run takes {ours.seconds / plain:.2f}x that")


if __name__ == "__main__":
    main()
