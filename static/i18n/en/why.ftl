### What the Why panel says: a headline, and a .text of a few sentences.
### $me is the server that acts.

## What set the step off

cause-started = { $me } starts
cause-vote = { $me } receives a vote from { $from }
cause-report = { $me } hears from { $from } who leads
cause-handshake = { $me } is called by { $from }
cause-packet = { $me } receives { $packet } from { $from }
cause-opened = a connection opens at { $me }
cause-dial-failed = { $me } cannot reach { $peer }
cause-closed = a connection closes at { $me }
cause-disk = { $me } finishes saving
cause-request = { $me } receives a client’s request
cause-client = client { $client }
cause-fault = a fault
cause-exited = { $me }’s process ends
cause-repair = a repair
cause-violation = the simulator’s check
cause-gap = missing records
cause-mark = the clock

timer-finalize = { $me } has heard no better vote
    .text = No better vote came while { $me } waited.
timer-resend = { $me } has heard nothing
    .text = After a silence, a LOOKING server sends its notification again.
timer-pause = { $me }’s pause ends
    .text = It may now begin an election.
timer-connect = { $me }’s call times out
    .text = An election link never connected, or the caller never sent its id. The next vote dials again.
timer-redial = { $me } dials its leader again
    .text = The leader may not have finished its own election yet, so a learner tries five times.
timer-hold = { $me } stops holding a learner
    .text = A learner dialled before { $me } knew whether it leads, and its wait has timed out.
timer-init-limit = { $me }’s initLimit passes
    .text = A new leader waits this long for a majority at each step of discovery and sync.
timer-ping = { $me } checks on its learners
    .text = A leader pings its learners every half tick, and checks each tick that a majority still answers.
timer-leader-silence = { $me }’s leader is silent
    .text = A learner waits a limited time for a packet from its leader.
timer-sessions = { $me } checks its sessions
    .text = Sessions are checked once a tick. Only the leader expires them.

## Election links

why-hung-up = { $me } calls { $peer }, and hangs up
    .text = Two servers keep one election link, the one dialled by the **larger id**. So { $me } only sends its id, and { $peer } must call back.
why-called-back = { $me } calls { $peer } back
    .text = The larger id keeps the link, so { $me } drops the call from { $peer } and dials it instead.
why-no-call-back = { $peer } never calls { $me } back
    .text = { $me } has reached { $peer } { $calls } times, but only the larger id’s link carries votes. { $peer } probably cannot reach { $me }’s election port.
why-duplicate-id = Another server claims to be { $id }
    .text = Two servers have the same `myid`. { $me } refuses the link.

## Election

why-election-delayed = { $me } waits before it looks for a leader
    .text = { $failed_attempts ->
        [0] An observer pauses for a moment ({ $wait } here), so that the voters go first.
       *[other] Its attempts keep ending before it can serve ({ $failed_attempts } so far), so it waits { $wait } before trying again.
    }
why-election-started = { $me } votes for itself
    .text = { $me } begins round { $round } with an empty ballot box. It proposes itself, with its epoch { $epoch } and last zxid `{ $zxid }`, and tells every voter.
why-observer-looks = { $me } asks who leads
    .text = An observer has no vote. It still goes LOOKING and uses the election port, to learn the result from the voters.
why-rank-same = Both votes are the same.
why-rank-blank = An observer’s own vote is blank, so any real vote beats it.
why-rank-weightless = { $other } would rank higher, but a server of weight 0 is never elected.
why-weighed = { $unit ->
        [weight] A quorum here goes by weight. The servers that { $me } can count weigh { $have }, and it needs { $need }.
       *[groups] A quorum here needs more than half of the weight in { $need } groups. The servers that { $me } can count have that in { $have }.
    } { $enough ->
        [yes] **That is a quorum.**
       *[no] That is too little.
    } { $waits ->
        [yes] { $me } still waits, in case a better vote is on its way.
       *[no] { "" }
    }
why-rank-epoch = { $leader } has synced with a later leader than { $other }, so it wins whatever their zxids and ids.
why-rank-zxid = Their epochs tie, and { $leader } has the later history, so ids do not matter.
why-rank-id = Both candidates have the same history, so the higher id wins.
why-rank-id-empty = Neither candidate has any history, so the higher id wins.
why-vote-switches = { $me } switches its vote to { $leader }
    .text = { $reason } { $own ->
        [yes] { $me } gives up its vote for itself, and tells everyone.
       *[no] { $me } compares against **the vote it holds** (for { $other }), not its own id. It now tells everyone.
    }
why-vote-kept = { $me } keeps its vote for { $leader }
    .text = { $reason } { $me } puts { $from }’s vote in its box, and sends no reply.
why-vote-agrees = { $from } agrees with { $me } on { $leader }
    .text = { $me } holds the same vote, so this vote counts towards { $leader }.
why-vote-observed = { $me } notes a vote for { $leader }
    .text = { $reason } Nobody counts { $me }’s own vote.
why-vote-repeated = { $me } has this vote already
    .text = { $from } sent the same vote again. The box keeps one vote for each sender, so nothing changes.
why-vote-newer-round = { $me } joins round { $round } and votes for { $leader }
    .text = { $me } takes the newer round and empties its box. **Only the round is adopted**: the vote must still beat { $me }’s vote for itself. { $reason }
why-stale-round = { $me } does not count a stale vote
    .text = { $from } is still in round { $theirs }. { $me } answers with its own vote, so that { $from } learns of round { $mine }.
why-ignored-non-voter = { $me } ignores a vote for { $named }
    .text = { $named } is not a voter in { $me }’s configuration. { $from }’s list of members probably differs.
why-ignored-no-history = { $me } ignores { $from }’s vote
    .text = The vote’s zxid is −1, which means that the candidate has no usable history.
why-ignored-observing = { $me } ignores { $from }
    .text = An OBSERVING server has no say in who leads.
why-ignored-both-settled = { $me } ignores a late message
    .text = { $me } and { $from } have both decided, so there is nothing to count or answer.
why-ignored-we-observe = { $me } does not answer { $from }
    .text = An observer does not answer voters, who would only answer back.
why-quorum-reached = { $me } sees a quorum for { $leader }
    .text = **That makes { $have } votes for { $leader }, a quorum.** { $me } does not decide yet: it waits up to { $wait } in case a better vote is on its way.
why-wait-restarted = { $me } goes on waiting
    .text = { $same ->
        [yes] { $from } agrees, which changes nothing now.
       *[no] { $from }’s vote is no better, and is dropped.
    } The wait needs silence, so it starts again.
why-wait-broken = A better vote ends { $me }’s wait
    .text = **This is what the wait is for:** { $from }’s vote beats the vote that had a quorum.
why-wait-skipped = { $me } need not wait
    .text = Every voter agrees on { $leader }, so no better vote can come. Apache would wait 200 ms all the same.
why-wait-skipped-lost = { $me } need not wait
    .text = All agree on { $leader } except { $lost }, the previous leader, whose link has closed. No better vote can come. Apache would wait 200 ms all the same.
why-report-short = { $me } hears that { $leader } leads
    .text = { $from } has decided already, so this is a report and not a vote to compare. One report is not enough: { $me } has { $have } of the { $need } that it needs.
why-report-unconfirmed = { $me } waits to hear from { $leader } itself
    .text = A quorum backs { $leader }, which might have died since. { $me } needs the leader’s own report.
why-report-convinces = { $me } joins { $leader }
    .text = A quorum backs { $leader }, which confirms that it leads. **A working leader is joined, not challenged**, even by a better candidate.
why-elected-leader = { $me } becomes LEADING
    .text = { $me } has won round { $round }. Nobody announces the result: each server decides alone. It cannot serve until a majority has joined it and synced.
why-elected-follower = { $me } becomes FOLLOWING
    .text = { $me } settles on { $leader }, and dials its quorum port. It cannot serve until it has synced.
why-elected-observer = { $me } becomes OBSERVING
    .text = { $me } has learnt that { $leader } leads, and dials its quorum port to sync.
why-settled-reply = { $me } tells { $to } that { $leader } leads
    .text = { $me } is { $state }, so it compares no votes. It answers a LOOKING voter with what it decided.
why-non-voter-reply = { $me } answers a non-voter
    .text = A sender without a vote is never counted, but is told the current state.
why-resent = { $me } tries again
    .text = { $redial_only ->
        [yes] Its last message has reached no peer, so { $me } dials its peers again.
       *[no] No message came, so { $me } sends its notification again.
    } The next wait is { $wait }. An election has no deadline.

## Discovery

why-dial-failed = { $me } cannot reach { $leader }’s quorum port
    .text = That was try { $attempt } of { $of }. { $leader } may not know yet that it leads.
why-learner-held = { $me } lets { $learner } wait
    .text = { $learner } dialled before { $me } finished its own election. The connection is kept until { $me } knows whether it leads.
why-sends-info = { $me } introduces itself to { $leader }
    .text = { $packet } carries the newest epoch that { $me } has accepted, { $accepted }, so that the leader can choose a higher one.
why-learner-joined = { $me } hears from { $learner }
    .text = { $learner } has accepted epoch { $accepted }. Counting itself, { $me } has heard from { $have } of the { $need } voters that it needs to choose an epoch.
why-learner-joined-late = { $me } lets { $learner } join
    .text = The epoch is chosen already, so { $learner } is offered the same one in LEADERINFO.
why-epoch-chosen = { $me } chooses epoch { $epoch }
    .text = The highest accepted epoch in this majority is { $highest }, so **no leader can have served in epoch { $epoch }**. { $me } saves it before telling anyone.
why-sends-leader-info = { $me } offers epoch { $epoch }
    .text = The accepted epoch is on { $me }’s disk now, so { $me } can never choose it twice. LEADERINFO asks each learner to promise it.
why-promise-made = { $me } accepts epoch { $offered }
    .text = This epoch is newer than { $accepted }, so { $me } promises to follow no older leader. Its **current** epoch is unchanged until it has the leader’s history.
why-promise-repeated = { $me } had accepted epoch { $offered } already
    .text = It answers with epoch −1, so that one promise is never counted twice.
why-promise-refused = { $me } refuses epoch { $offered }
    .text = It has promised epoch { $accepted }, and never breaks that promise.
why-sends-ack-epoch = { $me } sends its promise
    .text = The promise is on disk. ACKEPOCH tells the leader how far { $me }’s history goes: to `{ $last_zxid }`.
why-epoch-ack-counted = { $me } counts { $learner }’s promise
    .text = { $learner } is not ahead of { $me }. That makes { $have } of the { $need } promises needed.
why-epoch-ack-uncounted = { $me } does not count { $learner }’s answer
    .text = Only a voter’s fresh promise counts. { $me } has { $have } of the { $need } needed.
why-epoch-ack-ahead = { $learner } is ahead of its leader
    .text = Its history beats { $me }’s (epoch { $my_epoch }, `{ $my_zxid }`). A leader never fetches history, so { $me } disconnects this learner without counting it.
why-epoch-agreed = A quorum has promised epoch { $epoch }
    .text = No older leader can gather a majority any more. { $me } saves { $epoch } as its current epoch, and then syncs each learner.
why-passwords-differ = { $peer } makes session passwords differently
    .text = { $peer } is an Apache server. Sessions cannot move between it and { $me } while `zabscope.sessionPasswords=secret` is set.
why-data-lost = { $me } has lost data
    .text = { $loss ->
        [damaged] Its files were damaged.
        [emptied] Its disk is empty, though its peers remember that it had data.
       *[no-database] Its disk is empty, and `db.autocreate` is false.
    } It may have forgotten a write or a promise, so it counts toward no quorum until a leader has restored its data.
why-abstains = { $me } looks for a leader, but backs nobody
    .text = It has lost data, so it sends zxid −1, which no server counts. It joins a leader that a quorum of the others reports.
why-ignored-we-lost-data = { $me } does not compare { $from }’s vote
    .text = It has lost data, so its support could help a stale server win.
why-learner-lost-data = { $me } does not count { $learner }
    .text = { $learner } has lost data, so its promise proves nothing about what was committed. { $me } restores that data once it has a quorum of the others. Apache’s leader would count an emptied server.
why-all-voters-present = Every voter is present, so { $me } may lead
    .text = Too few voters still have their data to form a quorum. But all voters have promised epoch { $epoch } and none is ahead of { $me }, so there is no better history to wait for.
why-abdicated-better-voter = { $me } steps down for a new election
    .text = It lacks a quorum of servers with their data, and { $learner }, which has just connected, may have a better history.
why-bulletin = { $me } hears news of the members from { $from }
    .text = A zabscope leader tells its learners which voters have had data, so that an emptied server cannot be mistaken for a new server. Apache has no such packet.

## Sync

why-sync-diff-empty = { $me } sends { $learner } an empty DIFF
    .text = { $learner } lacks nothing, so its DIFF carries no transactions.
why-sync-diff = { $me } sends { $learner } a DIFF
    .text = { $learner }’s history is the beginning of { $me }’s, so it only needs the { $count ->
        [one] one transaction
       *[other] { $count } transactions
    } after `{ $had }`.
why-sync-trunc = { $me } tells { $learner } to truncate
    .text = { $learner } holds `{ $had }`, which { $me } never had. It must cut its log back to `{ $zxid }`.
why-sync-trunc-diff = { $me } sends { $learner } TRUNC, then proposals
    .text = { $learner } holds `{ $had }`, which { $me } never had. It must cut back to `{ $zxid }`, and then add { $count } from the leader.
why-sync-snap = { $me } sends { $learner } a SNAP
    .text = { $me } cannot list the transactions after `{ $had }`, so it sends the whole tree as of `{ $zxid }`.
why-sync-snap-empty = { $me } sends { $learner } a SNAP
    .text = { $learner } has nothing, and { $me } is at `{ $zxid }`. No log reaches back to `0:0`, so the learner gets the whole tree, even if empty.
why-sync-snap-other-epoch = { $me } sends { $learner } a SNAP
    .text = { $me } never had `{ $had }`, and its next entry is from another epoch. ZooKeeper 3.4 sent TRUNC here; later versions send the whole tree.
why-sync-snap-unsure = { $me } sends { $learner } a SNAP
    .text = { $learner } must drop `{ $had }`, but an Apache server truncates in the wrong place if its log lacks the target zxid. A snapshot is always safe.
why-diff-empty-begun = { $me } is already caught up
    .text = Its history already ends at `{ $zxid }`, like the leader’s. NEWLEADER comes next.
why-diff-begun = { $me } begins to catch up
    .text = Its log ends at `{ $had }`. What it lacks, up to `{ $zxid }`, follows as PROPOSAL and COMMIT pairs.
why-trunc-begun = { $me } must cut its log back to { $zxid }
    .text = **No acknowledged write is lost.** If `{ $had }` had been committed, the election would have picked a leader that holds it.
why-snap-begun = { $me } replaces its state with a snapshot
    .text = The leader’s whole tree as of `{ $zxid }` takes the place of all that { $me } had.
why-truncated = { $me } drops { $dropped }
    .text = Its log now ends at `{ $to }`, and its tree is rebuilt from that log. The leader’s history is the only one that counts from here on.
why-truncated-nothing = { $me } has nothing to drop
    .text = Its log holds no transaction after `{ $to }`.
why-trunc-impossible = { $me } cannot truncate
    .text = It cannot rebuild the state at `{ $to }` from its files, so it dials again and asks for a snapshot.
why-diff-has-gap = { $me } finds a gap in the DIFF
    .text = `{ $got }` cannot follow `{ $last }`, so { $me } dials again and asks for a snapshot.
why-new-leader-received = { $me } saves the history, then the epoch
    .text = NEWLEADER ends the sync. **The order matters**: with epoch { $epoch } saved but not its history, { $me } could win an election and lose committed writes.
why-new-leader-observed = { $me } saves the history, then the epoch
    .text = NEWLEADER ends the sync. Epoch { $epoch } on its disk will say that { $me } has this leader’s history. The leader waits for no observer.
why-new-leader-acked = { $me } acknowledges NEWLEADER
    .text = Its history up to `{ $last_zxid }` and its current epoch { $epoch } are both on disk, so it can acknowledge them.
why-learner-synced = { $learner } is in sync
    .text = Counting { $me }, { $have } voters hold the leader’s history; { $need } are needed.
why-established = { $me } starts serving
    .text = **A majority holds the leader’s whole history, so all of it is committed.** { $me } sends UPTODATE. The first transaction of epoch { $epoch } will be `{ $first }`.
why-sends-up-to-date = { $me } tells { $learner } to serve
    .text = The leader is established, so a learner that has synced gets UPTODATE.
why-up-to-date = { $me } starts serving
    .text = UPTODATE says that { $leader } has its majority in epoch { $epoch }. { $me } now takes clients: it answers reads itself and forwards writes.

## Broadcast

why-forwarded = { $me } forwards the request to { $leader }
    .text = Only the leader orders writes, so `{ $op }` goes there. The client stays connected to { $me }.
why-proposed = { $me } proposes { $zxid }
    .text = It gives this `{ $op }` the next zxid, sends PROPOSAL to its followers, and logs it itself. { $op ->
        [createSession] **This only opens the client’s session**: the client’s request waits until the session is committed.
       *[other] Nothing is committed yet.
    }
why-logged = { $me } logs { $zxid }
    .text = The transaction is queued for the disk. **By the rules, a follower may ACK it only once the fsync is done.**
why-acked = { $me } acknowledges { $zxid }
    .text = The ACK promises that the transaction is on disk, and would survive a crash.
why-early-acked = { $me } acknowledges { $zxid } too early
    .text = **With the rule broken, the transaction is only in memory.** An ACK should promise that it is on disk.
why-early-ack-counted = { $me } counts { $from }’s ACK of { $zxid }
    .text = That makes { $have } of the { $need } needed. With the rule broken, this ACK did not wait for the disk.
why-early-committed = { $me } commits { $zxid }
    .text = A majority has acknowledged it, **but with the rule broken it may be on no disk at all.**
why-ack-counted = { $own ->
        [yes] { $me } counts its own ACK of { $zxid }
       *[no] { $me } counts { $from }’s ACK of { $zxid }
    }
    .text = { $own ->
        [yes] The leader’s own fsync counts like any other ACK.
       *[no] { $from } has the transaction on disk.
    } That makes { $have } of the { $need } needed.
why-committed = { $me } commits { $zxid }
    .text = **A majority has this transaction, so every future leader will have it.** { $me } applies it, and sends COMMIT to followers and INFORM to any observers.
why-applied = { $me } applies { $zxid }
    .text = The leader has committed this transaction, so it enters { $me }’s tree, where reads will see it.
why-snapshot-taken = { $me } takes a snapshot
    .text = It saves its tree as of `{ $zxid }` and begins a new log file, so that a restart has less to replay.
why-session-expired = { $me } expires a session
    .text = No server has heard from session `{ $session }` for { $timeout }. The leader closes it by a transaction, like any write.

## The end of a role

why-dropped-not-leading = { $me } turns { $learner } away
    .text = { $learner } thinks { $me } is its leader, but { $me } does not lead.
why-dropped-not-a-member = { $me } turns { $learner } away
    .text = { $learner } is not in { $me }’s list of members.
why-dropped-link-closed = { $me } loses { $learner }
    .text = Their connection closed. { $me } goes on leading as long as a majority is left.
why-dropped-replaced = { $learner } reconnects to { $me }
    .text = The new connection replaces the old one, and discovery starts again.
why-dropped-silent = { $me } drops { $learner }
    .text = Nothing came from { $learner } for { $limit }, so { $me } closes the connection.
why-dropped-unacked = { $me } drops { $learner }
    .text = { $learner } has not acknowledged `{ $zxid }` within `syncLimit` ({ $limit }).
why-dropped-fell-behind = { $me } drops { $learner }
    .text = Too many writes were proposed while the DIFF was being read from disk. The learner must sync again.
why-dropped-unexpected = { $me } drops { $learner }
    .text = { $learner } sent a packet that does not belong at this point of the protocol.
why-abdicated-init-limit = { $me } gives up leading
    .text = `initLimit` ({ $limit }) passed, and { $awaited } came from only { $have } of the { $need } voters needed.
why-abdicated-lost-quorum = { $me } steps down
    .text = Counting itself, it has only { $have } of the { $need } voters needed. **Without a majority it can commit nothing**, so it stops serving.
why-abdicated-outbid = { $me } steps down so that { $learner } can join
    .text = { $learner } promised epoch { $accepted } to a leader that never served, so it can never follow epoch { $epoch }. A new election chooses an epoch above both. Apache’s leader would leave this learner out.
why-abdicated-rollover = { $me } steps down for a new epoch
    .text = The counter of `{ $last_zxid }` is about to overflow into the epoch. A new election resets the counter.
why-abandoned-unreachable = { $me } gives up on { $leader }
    .text = Every attempt to reach { $leader }’s quorum port failed.
why-abandoned-link-closed = { $me } loses its leader { $leader }
    .text = The connection closed. **A closed socket is noticed at once**, with no timeout, so { $me } stops serving and goes LOOKING.
why-abandoned-silent = { $me } gives up on silent { $leader }
    .text = Nothing came for `{ $setting }` ({ $limit }). A frozen or cut-off leader closes no socket, so only this timeout reveals it.
why-abandoned-epoch-behind = { $me } will not follow { $leader }
    .text = { $leader } offers epoch { $offered }, but { $me } has promised { $accepted }.
why-abandoned-another-ensemble = { $me } will not follow { $leader }
    .text = { $leader } belongs to an ensemble that was started from empty disks. It uses the same zxids as { $me } for different writes, so { $me } keeps its own data and stays out.
why-abandoned-gap = { $me } leaves { $leader }
    .text = `{ $got }` cannot follow `{ $last }`, and a history with a gap is never accepted.
why-abandoned-unexpected = { $me } leaves { $leader }
    .text = { $leader } sent a packet that does not belong at this point of the protocol.

## Steps that decide nothing

why-started = { $me } starts
    .text = It reads its log and its two epochs from disk. Its round number is reset.
why-opened = { $me } is connected with { $peer }
    .text = A connection opened on the { $port }. What is sent on it arrives in order, unless it breaks.
why-no-answer = { $me } cannot reach { $peer }
    .text = Nobody answered on its { $port }. { $me } dials again when it next has something to send.
why-closed = { $me }’s connection with { $peer } closes
    .text = The connection was on the { $port }. Messages still in flight on it are lost.
why-disk = { $me }’s disk has caught up
    .text = What { $me } had queued is durable now. Nothing was waiting for it.
why-request = { $me } hears from a client
    .text = Reads and pings are answered locally, with no message to any other server.
why-handshake = { $from } names itself to { $me }
    .text = The first message on an election link is the caller’s id. This link now carries their votes both ways.
why-vote-unused = { $me } has no use for this vote
    .text = It is not counting votes at the moment, so { $from }’s vote changes nothing.
why-ping = { $me } gets a PING from { $from }
    .text = The leader pings every half tick, and each learner echoes it. That is how both know that the other is alive.
why-second-ack = { $from } confirms that it serves
    .text = A learner answers UPTODATE with one more ACK. { $me } has nothing to count.
why-late-ack = { $from }’s ACK of { $zxid } is not needed
    .text = A majority was enough: { $me } has committed it already.
why-revalidate = { $me } and { $from } check a session
    .text = When a client reconnects, its new server asks the leader whether the session is still alive.
why-sync-answered = { $from } answers a client’s sync
    .text = Everything that { $from } proposed before this sync is now committed, so the next read on { $me } will see it.
why-packet-waits = { $me } receives { $packet }
    .text = This packet needs no decision yet: { $me } is waiting for something else, and acts on the packet afterwards.
why-gap = { $lost } steps of { $me } are not shown
    .text = A server leaves steps out of its trace, so that it need not slow down or keep them for ever. Its data is not affected.
why-violation = Invariant broken: “{ $invariant }”
    .text = The simulator checks this as it runs. { $detail }
why-mark = Nothing else happens
    .text = No server decides anything at this moment.

## Clients

why-client-connected = { $client } is connected to { $me }
    .text = { $resumed ->
        [yes] Its session lives on: sessions belong to the ensemble, not to one server.
       *[no] It has a new session. Creating a session is itself a transaction, with a zxid.
    }
why-client-lost = { $client } loses its connection
    .text = { $unanswered ->
        [0] Its session lives on until it times out, so a client that is still running can connect again and keep it.
       *[other] It was awaiting answers ({ $unanswered } in all), and **cannot know whether its requests took effect**.
    }
why-client-expired = { $client }’s session has expired
    .text = The ensemble did not hear from it in time. Its ephemeral nodes and watches are gone.
why-client-sent = { $client } sends “{ $request }”
    .text = The request goes to { $me }. Any server answers a read from its own tree, but only the leader may propose a write.
why-client-succeeded = { $client } is told that “{ $request }” succeeded
    .text = { $me } holds the connection, so it answers, having applied everything up to `{ $zxid }`.
why-client-answered = { $client } gets “{ $result }”
    .text = That is { $me }’s answer to `{ $request }`, from its own tree as of `{ $zxid }`.
why-client-refused = { $client } gets the error { $result }
    .text = That is { $me }’s answer to `{ $request }`, as of `{ $zxid }`.{ $result ->
        [NewConfigNoQuorum] {" "}Too few of the new list’s voters are in sync with the leader, so the change could never commit.
        [ReconfigInProgress] {" "}Another change of members has not committed yet, and only one may be under way.
        [ReconfigDisabled] {" "}The members can change only if `reconfigEnabled` is set.
       *[other] {""}
    }
why-client-notified = { $client }’s watch fires
    .text = { $me } reports `{ $change }` for `{ $path }`, before the client can read the new state.

## Faults

why-crash = The process dies and its sockets close, so its peers notice at once. { $id } keeps its log and epochs, which are on disk, and forgets its round.
why-power-loss = What { $id } had not synced to disk is not safe: it may be lost or half written, as the Disk tab shows. No socket is closed, so its peers find out only by timeout.
why-pause = { $id } is frozen, as in a long garbage collection. Its sockets stay open, so its peers find out only by timeout.
why-resume = { $id } carries on where it was, with its old view of the ensemble, until messages and timers correct that view.
why-wipe = { $id } forgets its history **and its promises**. ZAB assumes that disks keep their data, so acknowledged writes can be lost if this server is counted before a leader restores its data.
why-damage = { $id } stops, and some data on its disk is corrupted. The server finds out only if it reads that part.
why-myid = { $id } is stopped for the change, and reads `myid` when it next starts. That file alone tells a server who it is. The cards and arrows go on naming machines, while votes name ids.
why-members = { $id } is stopped for the change, and reads `zoo.cfg` when it next starts. It counts quorums by its own list, whatever the others have.
why-fill-disk = Nothing happens until { $id } next writes. It then exits, because it may acknowledge nothing that it could not save.
why-unresolved = Every new dial to { $id } fails at once. Open connections stay, and { $id } can still dial the others.
why-lossy = A lost datagram is gone. But TCP sends each lost packet again, after 200 ms, and doubles that wait each time. So over TCP the servers see no loss, only silences of uneven length.
exit-myid-missing = { $me } refuses to start
    .text = Its data directory has no `myid`, so it does not know which server it is.
exit-myid-unlisted = { $me } refuses to start
    .text = The id in its `myid` is not in its own member list.
exit-disk-full = { $me } exits
    .text = A write has failed, because the disk is full. A server that cannot save its promises must not make any.
why-slow-disk = Everything that must first be saved now waits for { $id }’s disk: promises, ACKs and syncs.
why-cut = Nothing passes, but no connection closes: there is only silence, until a timeout.
why-delay = Each message takes { $delay } longer. Their order is kept.
why-reset = The connections close, and messages in flight are lost. Both ends notice at once.
why-partition = Messages pass within each group, and not between them. Only a group with a majority of all voters can have a working leader.
why-mended = Messages that were held up move again. A server that is LOOKING joins the working leader if there is one, and otherwise the election goes on.

## Seen from outside

cause-observed = { $me }, seen from outside
cause-source-lost = this page
why-source-lost = The source is lost
    .text = Nothing is known of the servers until it answers again. The page keeps dialling it.
why-observed-state = { $me } is { $state }
    .text = This server reveals only its state: it does not report its steps or its reasons.
why-observed = A sign of life from { $me }
    .text = This was seen from outside, and shows no decision.

## The older elections

why-older-started = { $me } votes for itself
    .text = { $me } proposes itself, with its last zxid `{ $zxid }`. In this older election a vote has no epoch, and travels over UDP.
why-rank-zxid-alone = { $leader } has the higher zxid. Epochs are not compared.
why-older-kept = { $me } keeps its vote for { $leader }
    .text = { $reason } { $me } puts { $from }’s vote in its box, and acknowledges it.
why-older-newer-round = { $me } joins round { $round } and votes for { $leader }
    .text = { $me } takes the newer round and empties its box, but keeps the vote that it holds. { $reason }
why-ignored-older-round = { $me } does not count a stale vote
    .text = { $from }’s vote is from an older round. Unlike Fast Leader Election, this one does not answer with its own vote.
why-poll-answered = { $me } hears that { $from } backs { $leader }
    .text = { $me } notes the answer, with zxid `{ $zxid }`. It asks one voter at a time, and counts only when it has asked them all.
why-poll-unanswered = { $me } gives up on { $peer }’s answer
    .text = Nothing has come in { $wait }. Each voter that is down costs every poll that much.
why-poll-counted = { $me } counts no majority, and backs { $leader }
    .text = The favourite has { $have } of the { $need } votes that it needs. { $me } takes the best vote that it has heard, by zxid and then by id. **It tells nobody**, and polls again in { $wait }.
why-poll-won = { $me } counts a majority for { $leader }
    .text = **{ $have } of the answers name { $leader }.** There is no wait for a better vote.
why-all-voters-heard = { $me } has heard every voter
    .text = So no better vote can be left, and { $me } decides for { $leader } at once. It needs no majority for that: its box holds { $have } for { $leader }.
why-report-counted = { $me } hears that { $from } has settled on { $leader }
    .text = That makes { $have } such reports, and { $me } needs { $need }. { $enough ->
        [yes] **It joins { $leader }, without checking that { $leader } is still there.**
       *[no] It goes on looking.
    }
why-vote-sent-again = { $me } tries { $to } again
    .text = { $to } has not answered, and UDP does not say why. { $me } waits { $wait } for this attempt. The waits for an ack grow from 100 ms to 1 s and 10 s.
why-challenge-failed = { $me } drops a vote from { $from }
    .text = The vote does not carry a number that { $me } remembers giving to { $from }.
why-datagram-poll = { $me } answers { $from }’s poll
    .text = It says whom it votes for, or follows. A poll changes nothing in the server that is asked.
why-datagram-notification = { $me } acknowledges { $from }’s vote
    .text = It is not counting votes at the moment. If it has decided, the ack names its leader.
why-datagram-crequest = { $me } gives { $from } a challenge
    .text = It will take { $from }’s next vote only with this number in it. That shows that the sender can receive at { $from }’s address, and nothing more.
why-datagram-challenge = { $me } sends its vote to { $from }
    .text = The vote carries the number that { $from } has just given. So each vote takes four datagrams.
why-datagram-ack = { $me } has { $from }’s ack
    .text = That vote has arrived, so { $me } need not send it again.
why-datagram-unused = { $me } has no use for this datagram
    .text = It has come too late or twice, or { $me } is not yet voting.
why-lost = A datagram from { $from } to { $to } is lost
    .text = The network has dropped “{ $what }”. Neither server is told. Under TCP the kernel would send it again.
why-duplicate = Each datagram on this link arrives twice. TCP would hide that; over UDP the servers must cope with it.
timer-poll = { $me } begins another poll
    .text = A second has passed. { $me } forgets the last answers, and asks each voter in turn.
timer-repeat = { $me } stops sending an old vote
    .text = Three attempts have had no answer, and that election is over.
cause-datagram = { $me } receives a datagram from { $from }
cause-lost = The network drops a datagram

## Reconfiguration

why-outsider-looks = { $me } asks who leads
    .text = No member list gives { $me } a vote, so it cannot stand. It learns the leader from the voters, and then follows without being counted.
why-joint = **A change of members is under way, so { $me } needs a quorum of both lists.** In the old list it has { $old }. In the new list it has { $new }. { $enough ->
        [yes] **That is a joint quorum.**
       *[no] That is too little.
    }
why-members-proposed = { $me } saves the next member list
    .text = Its voters are { $voters }. Until this change is committed, each quorum that { $me } counts must be **a quorum of the old list and also of the new one**, even after a crash.
why-standing = { $standing ->
        [voter] { $me } is one of them.
        [observer] { $me } is an observer.
       *[outside] { $me } is not a member. It may follow, but it is never counted.
    }
why-members-activated = { $me } activates the new member list
    .text = Quorums of both lists have the change, so the old list no longer matters. The voters are now { $voters }. { $standing }
why-members-learnt = { $me } learns of a newer member list
    .text = Every vote carries its sender’s committed list, and { $from }’s is newer. Its voters are { $voters }. { $standing }
why-members-dropped = { $me } drops a change that has failed
    .text = It had saved a list with { $voters }. The new leader does not have it, so it was never committed.
why-handed-over = { $own ->
        [yes] { $me } takes over as leader
       *[no] { $me } turns to { $leader }
    }
    .text = The old leader has no vote in the new list, and has named { $leader } in its COMMITANDACTIVATE. **There is no election**, but discovery and sync follow as for any new leader.
why-dropped-other-members = { $me } sends { $learner } away
    .text = { $learner } has another version of the member list. The votes of its next election will bring it the newest one.
why-abdicated-not-a-voter = { $me } steps down
    .text = It has finished a change of members that the last leader began, and the new list gives it no vote.
why-abandoned-leader-removed = { $me } leaves { $leader }
    .text = The new member list gives { $leader } no vote, so there must be another leader.
why-abandoned-role-changed = { $me } reconnects in its new role
    .text = { $is_observer ->
        [yes] It is now an observer.
       *[no] It is no longer an observer.
    } A leader sends other packets to observers than to followers, so { $me } leaves { $leader } and joins again.
