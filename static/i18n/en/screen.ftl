### The screen: verdict, cards, figures, timeline and transport.

## Names

name-ensemble = The ensemble
name-someone = a caller
phase-election = Election
phase-discovery = Discovery
phase-sync = Sync
phase-broadcast = Broadcast
port-election = election port
port-quorum = quorum port
port-client = client port
invariant-one-leader-per-epoch = each epoch has one leader
invariant-histories-agree = committed histories agree
invariant-no-acknowledged-write-lost = no acknowledged write is lost
invariant-client-order = each client’s order holds
invariant-watch-before-data = a watch fires before its change can be read
invariant-multi-is-atomic = a multi happens whole or not at all
invariant-ephemerals-end-with-session = ephemeral nodes end with their session
invariant-recovers = a server can read back its disk
invariant-converges = once healed, all servers converge

## The verdict

verdict-no-leader = No leader yet.
    .text = { $up } of { $voters } voters { $up ->
        [one] is
       *[other] are
    } up, and { $need } must agree.
verdict-unknown = No leader in sight.
    .text = Of { $voters } voters, { $up } up and { $unknown } unknown; { $need } must agree.
verdict-unwatched = Nothing is known.
    .text = The source has closed or fallen silent. The servers may or may not be serving.
verdict-size-unknown = Voters seen to be up: { $up }. Nothing says how many there are.
verdict-weighted = { $up } of { $voters } voters up; a quorum goes by weight.
verdict-in-change = Both lists need a quorum. Up: { $up } of { $voters } old voters, { $new_up } of { $new_voters } new.
verdict-seen-to-serve = Voters seen to serve: { $serving }.
verdict-leader-down = Leader { $leader } is down.
verdict-leader-frozen = Leader { $leader } is frozen.
verdict-unnoticed = Not all of its followers have noticed.
verdict-leader-unseen = { $leader } is said to lead.
    .text = Its followers say so, but we cannot see it.
verdict-elected = { $leader } is elected, not serving yet.
verdict-discovering = { $need } voters must answer, itself included; { $have } so far.
verdict-syncing = It needs { $need } in sync, and has { $have }.
verdict-preparing = It is setting up its epoch.
verdict-leads-epoch = { $leader } leads epoch { $epoch }.
verdict-leads = { $leader } leads.
    .text = Serving: { $serving } of { $voters } voters.
verdict-two = { $newer } and { $older } both say LEADING.
    .text = Each needs its own quorum.

## Cards and rows

stage-layout = Stage
stage-automatic = Stage: automatic
stage-ring = Stage: ring
stage-rows = Stage: logs
stage-message = { $from } → { $to }: { $message }
stage-more-in-flight = +{ $count } in flight
card-not-started = not started
card-down = down
card-down-led = down · led epoch { $epoch }
card-unreachable = unreachable
card-up-not-serving = up, not serving
card-unknown = unknown
card-menu = { $id }: details and actions
card-frozen = frozen
card-observer = observer
card-outside = not a member
card-joining = joining
card-leaving = leaving
card-side = group { $side }
card-votes-for = Votes for
card-hears-of = Hears of
card-led-until-frozen = Was serving
card-no-vote = No vote
card-abstains = Votes for nobody
card-follows = Follows
card-leader-unknown = Leader unknown
card-elected = Not serving yet
card-leads = Leads and serves
card-serving = Serving
card-short = { $unit ->
        [weight] weight **{ $short }** short
        [groups] { $short ->
            [1] **1** group short
           *[other] **{ $short }** groups short
        }
       *[voters] **{ $short }** short
    }
card-standing = { $shows ->
        [weight] weight { $weight }
        [group] group { $group }
       *[both] group { $group }, weight { $weight }
    }
card-quorum = quorum
card-wait = Waits { $left } more for a better vote
card-slot = { $voter } ({ $state }) backs { $leader }
card-slot-empty = Nothing from { $voter }
card-round = round
card-epoch = epoch
card-accepted = accepted
card-current = current
card-zxid = zxid
row-heard = { $have } heard
row-in-sync = { $have } in sync
row-needs = , needs { $need }
row-epoch = Epoch { $epoch }
row-empty = No transactions yet
row-snapshot = snapshot { $zxid }
row-slab = The whole tree at { $zxid } replaces { $id }’s state
row-window = In memory: { $range }
row-window-scaled = In memory: { $range } (scaled down)
    .text = The leader’s window of recent transactions. Apache keeps { $apache }
row-diff-empty = It lacks nothing.
row-diff = The leader knows its last entry, { $had }. It gets the rest.
row-trunc = The leader never had its { $had }. Drop it{ $count ->
        [0] .
       *[other] , then add { $count }.
    }
row-snap = No DIFF can start from its last entry, { $had }.
row-snap-empty = It has no history for a DIFF to start from.
cell-held = in the log
cell-uncommitted = logged, not yet committed here
cell-coming = on its way
cell-came = brought by the sync
cell-doomed = to be cut
cell-dropped = cut

## Messages

message-handshake = { $from } names itself
message-asks = { $from } asks who leads
message-votes = { $from } votes for { $leader }
message-leads = { $from } says it leads
message-follows = { $from } follows { $leader }
message-vote = round { $round } · peer epoch { $epoch } · zxid { $zxid }
message-older-vote = { $state } · { $leader } · round { $round } · zxid { $zxid }
message-accepted = accepted epoch { $epoch }
message-new-epoch = new epoch { $epoch }
message-history = current epoch { $epoch } · zxid { $zxid }
token-vote = vote { $leader }
token-poll = whom?
token-ack = ack
token-crequest = challenge?
token-challenge = challenge
token-activate = ACTIVATE { $zxid }
token-leads = { $leader } leads
token-asks = who leads?
token-from = from { $from }: { $message }
token-to = to { $to }: { $message }

## The Why panel’s frame and figures

why-title = Why
why-step = Step { $step }
why-ready = Ready when you are
    .text = Press **Step** or → to deliver one message, fire one timer, or start one server. This panel then says who decided what, and why. The code that decides is the real server’s.
why-waiting = Nothing has happened yet
    .text = Each step that the servers report will be explained here.
why-inferred = Inferred: this server does not report its reasons.
why-inferred-voters = The servers that the logs mention are taken for the voters.
why-paired-by-content = Inferred: this message was matched by content to the step that sent it.
gate-same = Same election round
    .text = so compare
gate-newer = Newer election round
    .text = empty the box
gate-older = Older election round
    .text = not counted
gate-unchecked = Round not checked
    .text = during the wait
criterion-peer-epoch = Peer epoch
criterion-zxid = zxid
criterion-server-id = Server id
rank-rule = First difference wins
gate-weightless = { $id } has weight 0
    .text = Not ranked
rank-incoming = Incoming vote
rank-held = { $me }’s vote so far
rank-initial = { $me }’s own vote
rank-tie = tie
rank-decides = decides
rank-not-reached = not reached
rank-skipped = skipped
figure-yes = yes
figure-no = no
report-backed = Does a quorum back { $leader }?
report-confirmed = Does { $leader } say that it leads?
report-count = { $unit ->
        [weight] weight { $have }, needs { $need }
        [groups] groups: { $have }, needs { $need }
       *[voters] { $have }, needs { $need }
    }
report-count-joint = old: { $old }; new: { $new }
report-not-heard = not heard
promise-newer = Newer than accepted
    .text = so promise
promise-same = Same as accepted
    .text = not counted
promise-older = Older than accepted
    .text = so refuse
sync-reported = { $learner } reported **`{ $had }`** `({ $hex })`. { $leader } asks:
sync-same = Same as my last?
sync-ahead = Past my last write?
sync-window = Inside my window?
sync-disk = In my disk log?
sync-history = In my history?
sync-epoch = Is my next entry from the same epoch?
sync-surely-logged = Surely in its log?
sync-nearest = nearest below: { $zxid }
sync-next = next: { $zxid }
sync-no-transaction = { $had } is no entry
sync-wire = On the wire
sync-no-diff-packet = “+ DIFF” means those proposals. No DIFF packet is sent.
unusable-disabled = turned off
unusable-starts-later = it starts later
unusable-too-large = a snapshot is cheaper
unusable-not-continuous = it has a gap
write-client = client
write-proposed = Proposed as
write-acked = ACKs counted
write-applied = Committed on

## Details on demand

counters-title = Round or epoch?
counters-round = Round
    .text = Apache’s `logicalclock`. It numbers elections, only to keep stale votes out. It lives in memory and resets on restart.
counters-accepted = Accepted epoch
    .text = `acceptedEpoch`, on disk. A promise, made in discovery, to follow no older leader.
counters-current = Current epoch
    .text = `currentEpoch`, on disk, and a vote’s `peerEpoch`. The last leader whose whole history this server took, at NEWLEADER.
counters-zxid = zxid
    .text = Epoch and counter. This epoch says when the entry was proposed, so it can be older than the current epoch.
log-line-title = Apache’s log line
    .text = Apache ZooKeeper 3.8 logs this step as follows. Search for it in your own logs.
server-state = State
server-phase = Phase
server-holds = Vote
server-vote = { $leader }, peer epoch { $epoch }, zxid { $zxid }
server-older-vote = { $leader }, zxid { $zxid }
server-members = Members
server-next-members = Next members
server-list = { $voters } (version { $version })
server-ballots = Ballot box
server-reports = Reports of a leader
server-timer = Timer
server-last = Last zxid
server-applied = Applied up to
server-snapshot = Snapshot
server-log = Log
server-window = Window
server-learners = Learners
help-title = Keys
help-step = Back, Step
help-clicker = The same, for a clicker
help-decision = Previous/next decision
help-ends = Start, end
help-play = Play, pause
help-server = A server’s details and actions
help-answer = Answer a question
help-timeline = Hide the timeline
help-close = Back to the explanation
help-letter-keys = Use letter and digit keys

## Faults

action-start = Start
action-restart = Restart
action-write = Write
action-read = Read
action-write-then-crash = Write, then crash before sending
action-kill = Kill
action-crash = Crash
action-power-loss = Cut power
action-pause = Freeze
action-resume = Resume
action-wipe = Wipe disk
action-slow-disk = Slow disk
action-cut = Cut
action-delay = Delay 1 s
action-reset = Reset
action-mend = Mend
action-partition = Partition
action-heal = Heal all
action-gc-pause = GC pause, 15 s
action-fill-disk = Fill disk
action-damage = Flip a bit on disk
action-unresolved = Lose its host name
action-delete-myid = Delete myid
action-copy-myid = Copy another’s myid
action-old-members = Shorten its member list
action-lossy = Lose 50%
action-duplicate = Duplicate
action-add-server = Add a new server
action-make-voter = Make it a voter
action-remove-server = Remove from the members
break-more = More faults
action-end-partition = End the partition
action-deliver = Deliver
    .text = It arrives now, after any that are ahead of it on its link.
action-hold = Hold
    .text = Nothing passes this way until you end the cut.
action-lose = Lose
    .text = TCP loses a message only with its connection, so that breaks.
action-drop = Lose
    .text = This datagram is lost, and so is each later one this way, until you end the cut.
action-end-fault = End this: { $fault }
break-title = Break something
break-server = A server
break-link = A link
break-link-title = The link between { $a } and { $b }
break-one-end = One end
break-other-end = The other end
break-direction = Direction
break-both-ways = Both ways
break-one-way = Only { $from } → { $to }
break-port = Port
break-both-ports = Both ports
break-port-only = Only the { $port }
break-members-need-leader = Members can be added or removed only while a leader serves.
break-partition = A partition
    .text = Select group B’s servers.
break-across-partition = The partition also separates these two. They stay apart until it ends.
fault-crash = { $id } crashes
fault-power-loss = { $id } loses power
fault-pause = { $id } is frozen
fault-resume = { $id } resumes
fault-flip-bit = A bit flips on { $id }’s disk
fault-zero-sector = A sector of { $id }’s disk is zeroed
fault-wipe = { $id }’s disk is wiped
fault-slow-disk = { $id }’s disk takes { $delay }
fault-fast-disk = { $id }’s disk is fast again
fault-cut = Cut: { $route }
fault-delay = { $delay } late: { $route }
fault-mend = Mended: { $route }
fault-reset = Reset: { $route }
fault-on-port = { $ends }, { $port }
fault-partition = Partition: { $groups }
fault-partition-ends = The partition ends
fault-heal = Everything is healed
fault-fill-disk = { $id }’s disk is full
fault-free-disk = { $id }’s disk has room again
fault-unresolved = { $id }’s name does not resolve
fault-resolved = { $id }’s name resolves again
fault-no-myid = { $id } has no myid
fault-myid = { $id }’s myid says { $myid }
fault-members = { $id } lists only { $voters }
fault-all-members = { $id } lists every voter again
fault-lossy = { $percent }% lost: { $route }
fault-duplicate = Datagrams come twice: { $route }

## Timeline and transport

timeline-title = Timeline
timeline-events = Event list
timeline-described = Each server’s steps and messages. The event list gives the same in words.
timeline-looking = looking
timeline-following = following
timeline-leading = leading
timeline-in-flight = in flight
timeline-routine = Pings and resends
timeline-routine-hidden = Pings, resends hidden
timeline-routine-shown = Pings, resends shown
timeline-export = Export SVG
timeline-more = More about the timeline and the stage
timeline-folded = { $steps } steps folded
timeline-hidden = What happens next stays
    .text = hidden until you predict
label-votes = votes { $leader }
label-hears-of = hears of { $leader }
label-looks = looks
label-quorum = quorum
label-becomes = { $state ->
        [LEADING] leads
        [OBSERVING] observes
       *[FOLLOWING] follows
    }
label-epoch = epoch { $epoch }
label-syncs = syncs
label-asks = request
label-serves = serves
label-proposes = proposes { $zxid }
label-commits = commits { $zxid }
label-answers = answer
label-gives-up = gives up
label-violation = violation
label-gap = gap
label-fault-crash = crash
label-fault-power-loss = power loss
label-fault-pause = freeze
label-fault-resume = resume
label-fault-flip-bit = flipped bit
label-fault-zero-sector = zeroed sector
label-fault-wipe = wipe
label-fault-slow-disk = disk
label-fault-cut = cut
label-fault-delay = delay
label-fault-mend = mend
label-fault-reset = reset
label-fault-partition = partition
label-fault-heal = heal
label-fault-fill-disk = full disk
label-fault-free-disk = room on disk
label-fault-unresolved = no name
label-fault-resolved = name back
label-fault-myid = myid
label-fault-members = member list
label-fault-lossy = loss
label-fault-duplicate = twice
label-activates = new members
label-exits = exits
transport-back = Back
transport-step = Step
transport-next-decision = Next decision
transport-play = Play
transport-pause = Pause
transport-speed = Speed
transport-by-clock = Clock ÷{ $slowed }
transport-scrubber = Go to a step
transport-at = Step **{ $step }**
transport-at-of = Step **{ $step }** of { $last }
