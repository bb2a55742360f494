import ellipsis_bench as eb


def test_a_filler_before_the_gap_is_not_compared_with_its_twin(causal_folder, masked_folder):
    causal, masked = (
        eb.evaluate(model, "quintuplets", limit=12, output_dir=None)[0]
        for model in (causal_folder, masked_folder)
    )
    compared = [item for item in causal.items if item["overt_filler_score"] is not None]
    assert 0 < len(compared) < len(causal.items)
    assert all(item["overt_filler_score"] != item["elliptical_score"] for item in compared)
    assert causal.metrics["filler_ellipsis_cost"]["n"] == len(compared) // 5 * 4
    assert masked.metrics["filler_ellipsis_cost"]["n"] == len(masked.items) // 5 * 4
