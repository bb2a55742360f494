import pytest
import torch

import ellipsis_bench as eb
import tiny
from dutch_ellipsis_cfg.generation.probe_sets import held_out
from ellipsis_bench.models import Decoding
from ellipsis_bench.probe.linking import predict_links

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device"),
]


@pytest.mark.parametrize("folder", ["causal_folder", "masked_folder"])
def test_the_gpu_is_chosen_and_agrees_with_the_cpu(folder, request):
    gpu, cpu = (eb.load_model(request.getfixturevalue(folder), device=d) for d in (None, "cpu"))
    assert gpu.device.startswith("cuda")
    assert set(gpu.shortcuts) == set(cpu.shortcuts) - {"onednn"}
    for found, expected in zip(gpu.score(tiny.TEXTS), cpu.score(tiny.TEXTS), strict=True):
        assert found.logprobs == pytest.approx(expected.logprobs, abs=1e-3)


def test_generated_text_agrees_with_the_cpu_and_the_callers_model_stays_there():
    model, decodings = tiny.causal("llama"), [Decoding(), Decoding(4, top_k=3)]
    gpu, cpu = (
        eb.load_model(model, tokenizer=tiny.bpe(), device=device).score_and_complete(
            [], tiny.TEXTS, decodings
        )
        for device in ("cuda", "cpu")
    )
    assert gpu == cpu
    assert model.device.type == "cpu"


def test_a_real_shortage_of_memory_halves_the_batch(causal_folder, caplog):
    lm, texts = eb.load_model(causal_folder), [f"{n} " + tiny.TEXTS[4] for n in range(600)]
    expected = [score.total for score in lm.score(texts)]
    torch.cuda.empty_cache()
    total = torch.cuda.get_device_properties(0).total_memory
    torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + 2**25) / total)
    try:
        assert [score.total for score in lm.score(texts)] == pytest.approx(expected, abs=1e-2)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert "Out of memory" in caplog.text


@pytest.mark.parametrize("folder", ["causal_folder", "masked_folder"])
def test_antecedents_agrees_with_the_cpu(folder, request):
    gpu, cpu = (
        eb.evaluate(
            request.getfixturevalue(folder), "antecedents", limit=1, device=d, output_dir=None
        )[0]
        for d in ("cuda", "cpu")
    )
    assert gpu.environment["device"].startswith("cuda")
    margins = [[record["margin"] for record in result.items] for result in (gpu, cpu)]
    assert margins[0] == pytest.approx(margins[1], abs=2e-3)


def test_the_probe_is_repeatable_and_links_as_on_the_cpu(masked_folder):
    taught, tuning, unseen = held_out("hard", 40, 0, None)
    subsets = {"train": taught, "validation": tuning, "test": unseen[3]}

    def links(device):
        found = predict_links(eb.load_encoder(masked_folder, device=device), subsets, [0], [1])
        return {(n, link) for n, by_layer in enumerate(found) for link in by_layer[1][0]}

    gpu, cpu = links("cuda"), links("cpu")
    assert gpu == links("cuda")
    assert len(gpu & cpu) >= 0.95 * len(gpu | cpu) > 0
