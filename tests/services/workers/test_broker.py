import socket
import subprocess
from contextlib import suppress

import redis

from edgeproof.services.stack.home import Home
from edgeproof.services.stack.servers import redis_command
from edgeproof.services.workers.broker import celery_app
from tests.stacks import eventually


def test_a_worker_whose_redis_dies_during_a_task_is_free_for_the_next(tmp_path):
    (home := Home(tmp_path)).create()
    port = home.claim_ports()["redis"]

    def listens():
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    app = celery_app(f"redis://:{home.secret('redis')}@127.0.0.1:{port}")
    with subprocess.Popen(redis_command(home, port), stdout=subprocess.DEVNULL) as server:
        try:
            eventually(listens)
            lane = app.connection_for_read().SimpleQueue("lane")
            lane.consumer.qos(prefetch_count=1)
            lane.put("work")
            message = lane.get(timeout=10)
        finally:
            server.kill()
    assert not lane.channel.qos.can_consume()
    with suppress(redis.RedisError):  # Celery only logs it.
        message.ack()
    assert lane.channel.qos.can_consume()
