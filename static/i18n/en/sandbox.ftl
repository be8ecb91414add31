### The sandbox.

sandbox-open-here = Open in sandbox
sandbox-examples = Examples
sandbox-open = Open file
sandbox-save = Save
sandbox-undo = Undo
sandbox-redo = Redo
sandbox-to-end = To the end
sandbox-hint = In a hurry? **To the end** runs until all is settled. Then **Break something**, or write with **Clients**.
sandbox-wait = Wait { $wait }
sandbox-loading = Playing the script: { $steps } steps so far…
sandbox-rules = Sync rules
sandbox-rules-today = Sync rules: today’s
sandbox-rules-textbook = Sync rules: textbook (3.4)
sandbox-textbook = **These are 3.4’s rules.** Later versions send SNAP rather than TRUNC across epochs.
sandbox-replay-today = Replay with today’s rules
sandbox-rule-broken = **Broken on purpose:** { $rule }
branch-title = Branches
    .text = Acting at an earlier step makes a branch, and so does opening another scenario. They last as long as this tab.
branch-button = { $count ->
        [one] Branches
       *[other] #{ $number } of { $count }
    }
branch-ends = Ends: { $outcome }
branch-remove = Remove branch #{ $number }
origin-fresh = Five empty servers
origin-link = From a link
origin-set-up = Your set-up
origin-replay = #{ $of } under { $textbook ->
        [yes] 3.4’s
       *[no] today’s
    } sync rules
origin-fork = From step { $step } of #{ $of }
deed-write = write through { $id }
deed-read = read on { $id }
deed-write-then-crash = { $id } logs a write and crashes
deed-deliver = { $from } → { $to } arrives first

clients-title = Clients
clients-write = Write a new node through
clients-read = List the nodes on
clients-command = Or any command of a script
    .text = Such as `client alice connect 2`, `client alice set /a 7`, `client alice get /a watch` or `write 1 20`.
clients-run = Run
messages-title = Next message
    .text = Choose which message arrives next. A link keeps its order, so any that are ahead of it arrive first.
messages-none = No message is on its way at this step.
messages-route = From { $from } to { $to }, on the { $port }.
invariants-title = Invariants
    .text = The simulator checks these as it runs. Up to this step:
invariants-mark = { $broken ->
        [yes] broken
       *[no] holds
    }
invariants-hold = Invariants
invariants-broken = { $broken } broken

## The set-up editor

setup-title = Set up
setup-voters = Voters
setup-observers = Observers
setup-disks = What each disk holds
    .text = Write a log as `1:1-1:8, 2:1`. Both epochs default to the epoch of the log’s last zxid.
setup-empty = empty
setup-auto = auto
setup-epoch-of = { $id }’s epoch
setup-settings = Timeouts and sizes
setup-from-log = DIFF may come from the disk log
setup-early = Skip the 200 ms wait when no better vote can come
setup-switches = Break a rule
setup-opening = To begin with
setup-start-all = Start all at once
setup-start-none = I will start them
setup-same-script = Keep the script
setup-apply = Apply
setting-ticktime = tickTime (ms)
setting-initlimit = initLimit (ticks)
setting-synclimit = syncLimit (ticks)
setting-commitlogcount = commitLogCount
setting-latency = Latency (µs)
setting-fsync = One fsync (µs)
switch-ack-before-fsync = ACK before the fsync
switch-epoch-before-history = Save the epoch before its history
switch-rank-by-zxid-alone = Rank votes without their epoch
switch-no-trunc = Never TRUNC
switch-quorum-of-half = Half of the voters is a quorum
switch-trunc-across-epochs = TRUNC across epochs, as in 3.4
switch-trim-any-tail = Treat any bad log end as a torn write
switch-no-manifest = Do not record what was fsynced
switch-count-damaged = Count a server whose files were damaged
switch-count-emptied = Count an emptied server, as Apache does
switch-no-joint-quorum = Change members with the new quorum alone
algorithm-0 = 0 · LeaderElection
algorithm-1 = 1 · AuthFastLeaderElection
algorithm-2 = 2 · The same, with a challenge
algorithm-3 = 3 · FastLeaderElection
deed-add-server = { $id } is added

## Refusals

problem-broken-link = **This link is damaged**, perhaps cut short when it was copied. The run on screen stays.
problem-newer = **This is in format version { $version }**, from a newer zabscope. The run on screen stays.
problem-link-too-long = **This link is too long:** the limit is { $limit } KiB. Ask for the scenario as a file.
problem-too-large = **This scenario is too large:** the limit is { $limit } KiB. The run on screen stays.
problem-unreadable = **The file cannot be read.**
problem-empty-file = This file is empty.
problem-syntax = This is not a valid scenario, so the run on screen stays. (A `zoo.cfg` is for `zabscope doctor`, and logs are for Live.)
problem-not-a-command = That is not a command.
problem-not-a-number = { $field } must be a whole number.
problem-not-a-log = { $id }’s log must be zxids and ranges of them, as in `1:1-1:8, 2:1`.
problem-out-of-range = **Out of range:** { $what } must be from { $min } to { $max }, not { $value }.
problem-no-such-server = The script or a disk names { $id }, which is not a member.
problem-run-differs = This is not quite the run that was saved: the scenario has been edited, or this version of zabscope plays it differently. A link still opens at the event that it was made for, if that event happens.
problem-exhausted = The run stopped at the limit of { $limit } steps.
problem-gave-up = The script’s `{ $command }` gave up waiting: that never happened.
problem-only-in-files = `begin` hides all that came before it, so it belongs only in a file.
problem-nothing-to-mend = No cut or delay is in force on that link. A partition ends with `heal`.
problem-cannot-arrive = **That message cannot arrive now.** Its link is cut or closing, or its receiver is frozen.
problem-too-many-branches = **There are { $limit } branches, which is the limit.** Remove one under Branches, and try again.
problem-not-kept = **This browser does not let the page store your branches.** After a reload, only the branch on screen is left.
problem-client-name = Each of `clients` must be one word of at most 100 bytes, and given once.
problem-groups = `groups` must name each voter exactly once, and no other server.
problem-weights = `weights` must have one number from 0 to { $limit } for each voter, and not only zeros.
problem-joins-out-of-turn = { $id } cannot join: the next new server is { $next }.
problem-older-election = **The older elections run only with plain voters:** no observers, groups, weights or changes of members.
problem-link-to-itself = { $id } has no link to itself.
problem-two-groups = { $id } cannot be in two groups of one partition.
impossible-lacks-committed = **Impossible:** { $id } has reached epoch { $epoch } without `{ $zxid }`, though a majority had logged that before.
impossible-twice = { $id } is described twice.
impossible-gap = **Impossible:** in { $id }’s log, `{ $zxid }` cannot follow `{ $after }`. Epochs rise from 1, and each epoch’s counter rises from 1 without a gap.
impossible-epoch-order = **Impossible:** { $id } needs the epoch of its last zxid ({ $logged }) ≤ current ({ $current }) ≤ accepted ({ $accepted }) < 1000000.
impossible-never-promised = **Impossible:** { $id } has current epoch { $epoch }, but no majority has accepted that epoch.
impossible-never-established = **Impossible:** { $id } has a transaction of epoch { $epoch }, but no majority has reached that epoch.
impossible-diverged = **Impossible:** { $id } has reached epoch { $epoch }, yet its log differs from the history that { $other } began that epoch with.
