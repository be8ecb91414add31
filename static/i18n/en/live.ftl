### The Live page: real servers, their logs, and recordings.

live-badge = LIVE
live-badge-logs = LOGS
live-badge-recording = RECORDING
live-paused = PAUSED
live-reconnecting = SOURCE LOST
live-pause = Pause view
live-resume = Back to live
live-newer-format = The server uses a newer format than this page. Reload the page.
live-refused = The demo refused: { $reason }
live-no-answer = The demo does not answer.

## Choosing a source

live-welcome = Look at real servers
    .text = To watch any ensemble, Apache’s too, run `zabscope attach zoo.cfg` and open the address that it prints. `zabscope demo` starts three servers that you can break.
live-dialling = Waiting for an answer…
live-reading = Reading… { $percent }%
live-sources = Sources
live-files = Logs or a recording
    .text = Drop the logs of all servers anywhere on this page, or paste a few lines. They may be Apache’s (3.4 to 3.9) or zabscope’s. **They never leave your browser.** The limit is { $limit } MiB; `zabscope replay` has no limit.
live-open = Open logs or recording
live-paste = Paste lines of a log here
live-read-paste = Read what is pasted
live-pasted = pasted text
live-save = Save recording
live-addresses = Inspector addresses
    .text = The HTTP ports of zabscope servers, separated by commas. The page only reads.
live-connect = Connect
live-link-open = connected
live-link-silent = no answer
    .text = A browser does not say why. The server may be stopped, listen on loopback only (`admin.serverAddress`), or not allow this page (`zabscope.allowedOrigins`). An Apache server has no inspector: use `zabscope attach`.
live-bad-address = This page cannot dial “{ $address }”. Write host:port; a page served by https needs an https:// address.
live-too-many-members = This inspector lists more than { $limit } servers.
live-too-many-addresses = Give at most { $limit } addresses.

## Files

live-too-large = These files are larger than this page’s limit of { $limit } MiB. Run zabscope replay on them: it has no limit.
live-packed = { $name } is compressed. Unpack it, or give it to zabscope replay as it is.
live-unreadable = The browser cannot read { $name }. If it is a folder, choose the files in it.
live-nothing-recognised = No line is about a ZooKeeper election or a server’s failure ({ $lines } read). Expected a server’s log, from ZooKeeper 3.4 to 3.9 or zabscope, with lines such as “New election. My id = 1”, or a recording saved from this page.
live-too-many = These logs are from too many servers. Open one ensemble’s logs at a time.
live-nothing-served = No replay is served at this address. Run zabscope replay again, or open the logs here.
live-not-kept = This tab does not have these files. A link does not carry them, and large ones do not survive a reload. Open them again.
live-recording-alone = { $name } is a recording. Open it alone.
live-recording-large = This recording is over the limit of { $mib } MiB, { $records } records or 64 servers.
live-recording-newer = This recording has format version { $version }. Open it in a newer zabscope.
live-recording-damaged = This recording is damaged: { $detail }
live-file = `{ $name }`: { $lines } lines, { $skipped } skipped.
live-file-useless = `{ $name }`: **none of its { $lines } lines is about an election.** Expected a ZooKeeper server’s log at level INFO.
live-file-unnamed = `{ $name }`: **{ $lines } lines are left out**, since nothing says which server wrote them. Add the part of the log that has “My id”.
live-file-guessed = `{ $name }`: **{ $lines } lines name no server**, and are assigned to the server named last. Give each server’s log as its own file.
live-shared-id = **Two processes are { $id } at the same time:** `{ $kept }` and `{ $left_out }`. The second is left out.
live-clock = { $id }’s clock is about { $by } { $ahead ->
        [yes] ahead
       *[no] behind
    }. Steps are ordered by their messages.
live-forgot = **The logs are long**, so only their later part is shown.
live-quote = Observed in { $file }, line { $line }
live-ending = At the end: { $verdict }{ $count ->
        [0] {""}
       *[other] {" "}Faults: { $count }.
    }

## A card's source and age

live-source-node = stream
live-source-log = log
live-source-election-port = election port
live-note = { $source }, { $age } ago
live-note-last = last { $source } { $age } ago
live-note-asked = { $source } { $age } ago · vote { $asked } ago
live-note-log = log, { $age } ago · vote inferred
live-note-silent = log silent for { $age }
live-may-serve = Whether it serves is unknown
live-vote-unknown = Vote unknown
live-some-serve = Of { $voters } voters, { $serving } seen to serve and { $unknown } unknown.
live-seconds = { $count } s
live-minutes = { $count } min
live-hours = { $count } h
live-days = { $count } days

## The history strip

live-history = History
live-no-reign = No leader has been seen to serve.
live-forgotten = { $count } earlier
live-reign = { $leader }, epoch { $epoch }
live-reign-inferred = by its follower’s word
live-outage = no leader seen · { $lasted }
live-gap = not watched · { $lasted }
live-took = took over in { $took }
live-took-about = took over in about { $took }
live-took-at-least = took over in more than { $took }

## Diagnosis

live-diagnosis = Diagnosis
live-diagnosis-count = { $count ->
        [0] Diagnosis
        [one] Diagnosis: 1 fault
       *[other] Diagnosis: { $count } faults
    }
live-no-fault = No fault is found in what has been seen so far.
live-fault = Fault
live-advice = Note
live-evidence = Evidence:
live-next = Next:
live-consequences = { $root ->
        [too-few-voters] Details
       *[other] Likely consequences
    }: { $count }
live-basis-file = From its files.
live-basis-probe = From asking its ports.
live-basis-log = From the logs.
live-basis-node = From the servers’ own records.
live-matrix = Who hears whom
    .text = “Inferred” means that one server serves with the other as leader. An Apache server shows what it hears only in its log.
live-hears = { $listener } hears
live-heard = ✓ { $age } ago
live-heard-no-dial = ✗ cannot dial
live-heard-nothing = ✗ nothing
live-heard-inferred = ✓ inferred
live-heard-unknown = unknown

## Into the sandbox

live-fork = Try a fix in sandbox
    .text = The sandbox copies the state at this step, and nothing that you do there touches the real servers. It assumes:
live-fork-open = Open in sandbox
live-fork-impossible = The sandbox cannot copy this state: { $reason }.
live-assume-restart = The running servers restart together from their epochs and last zxids. Rounds, sessions and messages in flight are lost, so another leader may be elected.
live-assume-logs = The logs agree wherever they were not seen to differ, and hold no real data.
live-assume-settings = All servers have the same member list, and Apache’s sample timeouts.
live-assume-renumbered = Ids keep their order, but change: { $pairs }.
live-assume-stopped = Not visible, so taken to be stopped: { $servers }.
live-assume-history = Last zxid unknown, so assumed to be the newest known zxid, or empty if none is known: { $servers }.
live-assume-shortened = Long epochs are cut to a few transactions. Who is ahead of whom does not change.
live-assume-wiped = So far behind that they must have lost their data, and start empty: { $servers }.
live-assume-cut = { $from } cannot dial { $to }, so their link is cut.
live-assume-majority = A majority of these voters is a quorum. The real ensemble may have more voters, or weights.

## Charts, replay and the demo's console

vital-writes = writes/s
    .text = Transactions a second. Opening or closing a session is one too.
vital-reads = reads/s
    .text = Reads that this server answers, a second.
vital-requests = requests/s
    .text = All that clients send to this server a second, pings included. Allow mntr to see reads alone.
vital-latency = ms
    .text = The mean time from a request to its answer, since the last report.
vital-mean-latency = ms avg
    .text = The mean time from a request to its answer, since the server started. srvr gives no more.
vital-lag = behind
    .text = How many transactions this server is behind the leader.
vital-sessions = { $count ->
        [one] session
       *[other] sessions
    }
    .text = Clients that are connected to this server.
vital-scale = The chart covers { $seconds } s and goes up to { $top }. A dashed line marks an election.
live-was-election = An election
live-was-sync = A server joined
live-ago = , { $ago } ago
live-replay-slowly = Replay it slowly
console-title = Clients
console-load = Steady load
console-connect = The connect string, for zkCli.sh -server, kazoo and other clients
console-command = A command: create, set, get, ls, delete or close
client-console = console
client-last-sent = last sent `{ $request }`
client-real = Session { $session }, from port { $port }
