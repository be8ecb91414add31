### The front door, and the chapters of the course.

home-title = How do three servers agree when one can die?
    .text = ZooKeeper holds the locks and settings that other systems depend on. Its servers elect a leader, and the leader puts every write in order. Watch them decide, one vote at a time. This page runs the code of a real server.
home-start = Start: why a leader? · 3 min
home-start-own = Start: { $title }
home-continue = Continue: { $title }
home-finished = All done. Open the sandbox
home-doctor = My ensemble will not elect
home-ensemble = Three simulated servers
home-hint = Click a server to kill it
home-kill = Kill { $id }
home-course = The course
home-lessons = { $total ->
        [one] 1 lesson
       *[other] { $total } lessons
    }
use-practice = Practise
    .text = Problems that never run out, and challenges with a budget of faults.
use-sandbox = Break things
    .text = Crash, freeze and partition up to nine servers, then go back in time.
use-live = Watch real servers
    .text = Attach to a running ensemble, or drop its logs on this page.
use-myths = Check a claim
    .text = Much that is written about ZooKeeper is wrong. See the step that settles it.
use-glossary = Look up a word
    .text = Epoch, zxid, quorum and the rest, with Apache’s names for them.

## The figure of two majorities

majorities-title = Any two majorities overlap
    .text = The leader calls a write done once a **majority** has it: more than half of the servers. Choosing a new leader also takes a majority. Click the servers, and try to find two majorities that share nobody.
elections-about = Four real runs
    .text = Each row plays this same script, until every running server serves. Its name opens that run in the sandbox. Messages are votes and datagrams; the packets that TCP needs for itself are not counted.
elections-title = One script, four elections
elections-messages = Messages
elections-time = All serve after
elections-served = **{ $after }**, under { $leader }
elections-stuck = **not yet** after { $after }
elections-joining = Discovery and sync
elections-plain-only = The older elections run only with plain voters: no observers, groups, weights or changes of members.
majorities-first = Saved the write
majorities-second = Chose the next leader
majorities-size = { $have } of 5: { $enough ->
        [yes] a majority
       *[no] too few
    }
majorities-both = in both
majorities-overlap = **Both groups include { $servers },** so the next leader is chosen by a server that has the write.
majorities-apart = **They share nobody,** so the write could be forgotten. That takes a group of less than half.
majorities-lucky = **They share { $servers }, but only by luck:** one group is no majority.
