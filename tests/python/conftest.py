import os
import random
import shutil
from pathlib import Path
from unittest import mock

import pytest

import warpdex

# Ray then looks for no address but loopback, and reports nothing.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")


@pytest.fixture
def corpus(tmp_path):
    """Three documents whose scores in OpenSearch are known."""
    documents = {"a": "red fox", "b": "red red dog", "c": "blue cat"}
    with warpdex.Index.build(tmp_path / "corpus", documents, analyzer="english", writable=True) as index:
        yield index


@pytest.fixture(scope="session")
def texts():
    """Few and skewed words, so that many scores tie."""
    chance = random.Random(1)
    words = [f"w{number}" for number in range(300)]
    weights = [1 / (number + 1) for number in range(300)]
    return [" ".join(chance.choices(words, weights, k=chance.randint(1, 12))) for _ in range(3000)]


@pytest.fixture
def data():
    if not Path(os.environ.get("WARPDEX_DATA", ""), "scifact").is_dir():
        pytest.skip("WARPDEX_DATA does not name a folder with scifact")
    return Path(os.environ["WARPDEX_DATA"])


@pytest.fixture(scope="session")
def local_ray(tmp_path_factory):
    """A cluster of this machine alone, on loopback."""
    import ray

    # Without this file in its home folder, Ray asks the clouds' metadata servers where it is running.
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    with mock.patch.dict(os.environ, HOME=str(home)):
        ray.init(
            address="local",
            num_cpus=2,
            num_gpus=1 if shutil.which("nvidia-smi") else 0,  # All the actors then share it.
            include_dashboard=False,
            object_store_memory=200_000_000,
            _node_ip_address="127.0.0.1",
        )
    yield
    ray.shutdown()
