"""Drives unmodified kazoo through each member in turn. Arguments: their addresses."""

import sys

import pytest
from kazoo import exceptions
from kazoo.client import KazooClient


def connect(address):
    client = KazooClient(address, timeout=60)
    client.start(timeout=90)
    return client


def exercise(client, others, base):
    assert client.create(base, b"one") == base
    with pytest.raises(exceptions.NodeExistsError):
        client.create(base)
    with pytest.raises(exceptions.NoNodeError):
        client.create(base + "/no/parent")

    assert client.create(base + "/n-", sequence=True) == base + "/n-0000000000"
    assert client.create(base + "/n-", sequence=True) == base + "/n-0000000001"
    assert client.set(base, b"two", version=0).version == 1
    with pytest.raises(exceptions.BadVersionError):
        client.set(base, b"three", version=0)

    # Pipelined, each read must see exactly the writes before it.
    path = base + "/n-0000000000"
    calls = [(client.set_async(path, b"%d" % n), client.get_async(path)) for n in range(50)]
    assert [read.get()[0] for _, read in calls] == [b"%d" % n for n in range(50)]

    for other in others:
        assert other.sync(base) == base
        data, stat = other.get(base)
        assert (data, stat) == (b"two", client.exists(base))
        assert sorted(other.get_children(base)) == ["n-0000000000", "n-0000000001"]

    with pytest.raises(exceptions.NotEmptyError):
        client.delete(base)
    with pytest.raises(exceptions.BadVersionError):
        client.delete(path, version=49)
    client.delete(base, recursive=True)
    assert client.exists(base) is None


clients = [connect(address) for address in sys.argv[1:]]
for index, each in enumerate(clients):
    exercise(each, clients, f"/through-{index}")
for each in clients:
    each.stop()
