"""Run with `resplica run -- pytest -n 2`. Each worker gets a server of its own, which is reset after each test."""

import os

import pytest
import redis


@pytest.fixture(scope="session")
def redis_url():
    with redis.Redis.from_url(os.environ["REDIS_URL"], decode_responses=True) as parent:
        return parent.execute_command("RESPLICA", "SPAWN")


@pytest.fixture(autouse=True)
def resplica(redis_url):
    """Sends a control, on a connection of its own that the application's faults leave open."""
    with redis.Redis.from_url(redis_url) as control:
        yield lambda *words: control.execute_command("RESPLICA", *words)
        control.execute_command("RESPLICA", "RESET")


@pytest.fixture
def client(redis_url):
    with redis.Redis.from_url(redis_url, decode_responses=True) as connection:
        yield connection
