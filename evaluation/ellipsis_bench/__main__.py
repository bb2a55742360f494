"""`python -m ellipsis_bench`, which is how `torchrun -m` starts the command."""

from ellipsis_bench.cli import app

app(prog_name="ellipsis-bench")
