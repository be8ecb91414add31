"""Usage: secure.py ADDRESS CA CERTIFICATE. Writes a node that only that certificate may read."""

import sys

from kazoo.client import KazooClient
from kazoo.security import CREATOR_ALL_ACL

address, ca, certificate = sys.argv[1:]
client = KazooClient(address, use_ssl=True, ca=ca, certfile=certificate, keyfile=certificate)
client.start(timeout=30)
client.create("/kazoo", b"x" * 500_000, acl=CREATOR_ALL_ACL)
assert len(client.get("/kazoo")[0]) == 500_000
print(client.get_acls("/kazoo")[0][0].id)
client.stop()
