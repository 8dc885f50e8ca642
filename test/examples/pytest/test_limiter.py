import os

import pytest

from limiter import LIMIT, allow


def use_up(client, user):
    assert [allow(client, user) for _ in range(LIMIT + 1)] == [True] * LIMIT + [False]


def test_the_limit_lasts_one_minute(client, resplica):
    resplica("CLOCK", "FREEZE")
    use_up(client, "ada")
    resplica("CLOCK", "ADVANCE", 59_999)
    assert not allow(client, "ada")
    resplica("CLOCK", "ADVANCE", 1)
    assert allow(client, "ada")


def test_a_failing_redis_lets_requests_through(client, resplica):
    use_up(client, "ada")
    resplica("FAULT", "FAIL", "COMMAND", "@write", "KEY", "requests:*", "TIMES", 1, "ERROR", "OOM no room")
    assert allow(client, "ada")
    assert not allow(client, "ada")


@pytest.mark.parametrize("attempt", range(6))
def test_no_test_sees_the_keys_of_another(client, redis_url, attempt):
    assert redis_url != os.environ["REDIS_URL"]
    assert client.dbsize() == 0
    use_up(client, f"user{attempt}")
    assert client.keys() == [f"requests:user{attempt}"]
