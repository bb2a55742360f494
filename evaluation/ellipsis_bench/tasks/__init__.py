"""The benchmark's tasks. They know ellipsis, and no tokenizer or device."""

from ellipsis_bench.tasks.catalogue import TASKS
from ellipsis_bench.tasks.task import Family, Task
