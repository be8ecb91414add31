### Clients, data and time on the stage, and the Code, Wire, Disk and Data tabs.


## Clients and their writes

client-on = on { $server }
client-tries = trying { $server }
client-gone = gone
client-session = session { $left }
    .text = The leader expires this session if it hears nothing of the client for this long
client-waits = waits for `{ $request }`
client-waits-for-session = needs a session to send `{ $request }`
client-waits-for-connection = needs a connection to send `{ $request }`
client-no-answer = no answer to `{ $request }`
client-discarded = `{ $request }` was discarded
client-never-told = `{ $request }` succeeded, untold
client-expired = session expired
client-watches = watches `{ $path }`
client-succeeded = `{ $request }` ✓
client-got = `{ $request }` → **{ $result }**
client-told = told `{ $change } { $path }`
held-not-serving = **{ $server } is not serving**, so it turns { $client } away. The client keeps trying, and sends `{ $request }` once it is let in.
held-for-session = **{ $client } has no session yet**, and opening one is itself a write that needs a quorum. Until then, `{ $request }` is not even sent.
held-for-connection = **{ $client } is not connected to { $server } yet.** The client keeps trying, and sends `{ $request }` once it is let in.
fate-discarded = **{ $server } discards `{ $what }`** (`{ $zxid }`). { $old } had counted { $have } of the { $need } ACKs needed, and the new leader’s history lacks it.
fate-left-out = **`{ $what }` (`{ $zxid }`) is lost.** { $old } had counted { $have } of the { $need } ACKs needed, and { $leader }’s history lacks it.
fate-kept = **`{ $what }` (`{ $zxid }`) is committed after all.** { $old } never committed it, but it is in { $leader }’s history.
entry-open-session = session { $client }
entry-close-session = end { $client }
entry-create = create { $path }
entry-reconfig = reconfig
entry-set = set { $path }
entry-delete = delete { $path }
entry-refused = refuse { $client }
entry-other = other
tree-missing = no `{ $path }`
tree-differs = Differs from the leader’s
tree-unserved = not served
    .text = A server that is not serving has its whole log in its tree, committed or not. No client can read it
tree-ephemeral = ephemeral · { $client }
tree-watched = { $client } watches
row-acks = ACKs of { $zxid }

## Time

countdown = { $left }
countdown-finalize = decides in { $left }
countdown-pause = looks in { $left }
countdown-init-limit = gives up in { $left }
countdown-leader-silence = gives up in { $left }
silence-length = { $length } pass
silence-pings = { $pings ->
        [one] 1 ping
       *[other] { $pings } pings
    }
silence-unanswered = { $unanswered ->
        [one] 1 ping
       *[other] { $unanswered } pings
    } unanswered

## The tabs

tab-all = Views of this step
tab-why = Why
tab-code = Code
tab-wire = Wire
tab-disk = Disk
tab-data = Data
code-none = No server decides anything in this step.
code-decision = Decision
code-other-version = This server runs another version of zabscope, so the page does not have that line.
code-apache = In Apache: `{ $method }`
code-only-ours = Apache does not make this decision
code-paper-election = In the Zab paper: the leader oracle, left open
code-paper-discovery = In the Zab paper: phase 1, discovery
code-paper-sync = In the Zab paper: phase 2, synchronization
code-paper-broadcast = In the Zab paper: phase 3, broadcast
code-whole-file = Open the whole file
code-function = Show only the function
wire-none = No server sends or receives a message in this step.
wire-message = Message
wire-size = { $bytes } bytes · { $port }
wire-bytes = … { $bytes } bytes
wire-election = Numbers are big-endian. In the simulator, server N is on the host zkN.
wire-datagram = One UDP packet, as ZooKeeper 3.4 sends it. Numbers are big-endian. Here “epoch” is the election’s round.
wire-quorum = Numbers are big-endian, and a length of −1 means that the field is absent.
disk-queue = Queued, not yet on disk
disk-empty = This disk is empty.
disk-more = and { $count } more
disk-truncate = cut the log after { $zxid }
disk-size = { $bytes } B · { $synced ->
        [yes] synced
       *[no] not synced
    }
disk-offset = at byte { $offset }
disk-unsynced = not synced
disk-torn = A torn write from byte { $offset } on. The next start trims it.
disk-damaged = Damaged from byte { $offset } on.
data-served = what its clients read
data-not-served = in memory, but not served
data-on-disk = as its disk has it
data-timeout = timeout { $timeout }
data-sessions = Sessions: { $count }
data-watches = Watches on this server: { $count }

## Broken invariants

breach-two-leaders = { $other } and { $server } have both led epoch { $epoch }.
breach-begun-twice = { $server } has begun epoch { $epoch } twice.
breach-lacks-acknowledged = { $server } serves without { $zxid }, which a client was told had succeeded.
breach-node-gone = { $path } was created, and is gone.
breach-lacks-committed = { $server } serves without { $zxid }, which was committed.
breach-has-uncommitted = { $server } serves with { $zxid }, which the committed history lacks.
breach-state-differs = At { $zxid }, { $server }’s data differs from another server’s.
breach-out-of-turn = { $client } is answered for a request that is not its oldest.
breach-older-reply = A client is answered at { $zxid } after it has seen { $seen }.
breach-older-read = A client reads { $path } as of { $zxid } after it has seen { $seen }.
breach-unreported-change = A client reads a change to { $path } that its watch has not reported.
breach-multi-split = { $path } contradicts the outcome of the multi { $zxid }.
breach-orphaned-ephemeral = At { $zxid }, { $server } has an ephemeral node without a session.
breach-storage = { $server } cannot read its disk: { $error }
breach-none-runs = No server runs.
breach-not-serving = { $server } is { $state }, and does not serve.
breach-never-equal = { $server } and { $other } hold different data.
