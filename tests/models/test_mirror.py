import os
import subprocess
import sys

DOWNLOAD = """
import huggingface_hub
from ellipsis_bench.models.local import hub

for file in ("config.json", "tokenizer_config.json"):
    assert hub.download("distilbert/distilgpt2", None, file)
    huggingface_hub.close_session()  # as when an idle connection has expired
"""


def test_a_timeout_that_is_meant_as_never_does_not_stop_a_download(tmp_path):
    settings = {"HF_HUB_ETAG_TIMEOUT": "1500000000", "HF_HUB_CACHE": str(tmp_path)}
    subprocess.run([sys.executable, "-c", DOWNLOAD], env=os.environ | settings, check=True)
