"""The application under test. It knows nothing of resplica."""

import redis

LIMIT = 3
WINDOW_SECONDS = 60


def allow(client, user):
    """Lets a user make three requests a minute. If Redis is in trouble, everyone is let through."""
    key = f"requests:{user}"
    try:
        count, _ = client.pipeline().incr(key).expire(key, WINDOW_SECONDS, nx=True).execute()
    except redis.RedisError:
        return True
    return count <= LIMIT
