"""Follow `antecedents` during training with transformers' Trainer."""

import logging
from pathlib import Path
from typing import Any

import torch
from transformers import TrainerCallback

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.folders import folder_name
from ellipsis_bench.models.loading import load_model
from ellipsis_bench.paths import RESULTS, Folder
from ellipsis_bench.running.jobs import prepare
from ellipsis_bench.running.runner import Runner
from ellipsis_bench.tasks.sources import Sources

log = logging.getLogger(__name__)


class EllipsisCallback(TrainerCallback):
    """At each evaluation, scores the same `limit` groups and saves them as RUN/step-N.

    The scores join the evaluation's metrics and the log history. Given the `trainer`, they also go
    through its `log`, and so to TensorBoard and the like.
    """

    def __init__(
        self,
        tasks: str | list[str] = "antecedents",
        *,
        limit: int | None = 4,
        output_dir: Folder | None = RESULTS,
        name: str | None = None,
        tokenizer: Any = None,
        trainer: Any = None,
    ) -> None:
        self._jobs = prepare(tasks, Sources(), limit)
        self._output_dir, self._name = output_dir, name
        self._tokenizer, self._trainer = tokenizer, trainer
        self._restored_step: int | None = None

    def on_train_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        """What cannot work is refused before any time is spent."""
        if args.fsdp or args.deepspeed:
            raise BenchError("EllipsisCallback needs whole weights. Evaluate the checkpoints.")
        self._tokenizer_of(parts)
        self._restored_step = None

    def on_train_end(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        """From here on the weights may be those of an earlier step."""
        self._restored_step = state.best_global_step if args.load_best_model_at_end else None

    def on_evaluate(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        step = self._restored_step or state.global_step
        scores = self._scores(args, step, parts) if state.is_world_process_zero else {}
        if args.world_size > 1:  # each process needs them, if they choose the best checkpoint
            torch.distributed.broadcast_object_list(shared := [scores])
            [scores] = shared
        parts.get("metrics", {}).update(scores)
        if self._trainer:
            self._trainer.log(scores)
        elif scores:
            state.log_history.append(scores | {"epoch": state.epoch, "step": state.global_step})
            log.info("Step %d: %s", state.global_step, scores)

    def _scores(self, args: Any, step: int, parts: dict[str, Any]) -> dict[str, float]:
        named = args.run_name not in (None, args.output_dir)
        run = self._name or (args.run_name if named else folder_name(Path(args.output_dir)))
        runner = Runner(self._output_dir, name=f"{run}/step-{step}")
        tokenizer = self._tokenizer_of(parts)
        try:
            # Some architectures draw random numbers even outside training.
            with torch.random.fork_rng(devices=[args.device] if args.device.type == "cuda" else []):
                results = list(
                    runner.run(load_model(parts["model"], tokenizer=tokenizer), self._jobs)
                )
        except BenchError as error:  # a score is not worth the loss of a training run
            log.error("Step %d was not scored. %s", step, error)
            return {}
        return {
            f"eval_{result.task}_{metric}": estimate["value"]
            for result in results
            for metric, estimate in result.headline_metrics.items()
        }

    def _tokenizer_of(self, parts: dict[str, Any]) -> Any:
        given = parts.get("processing_class") if self._tokenizer is None else self._tokenizer
        if given is None:
            raise BenchError(
                "Give EllipsisCallback a tokenizer, or the Trainer a processing_class."
            )
        return getattr(given, "tokenizer", given)  # a multimodal processor holds one
