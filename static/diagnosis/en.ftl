# Each finding has a cause, its evidence, and what to do next. Its variables are the fields
# of its kind in core/forensics/src/diagnose/finding.rs. An absent field reads "none".

## Shared phrases

who = { $server ->
    [none] a server
   *[other] server { $server }
  }
reached = { $reach ->
    [open] accepts connections
    [mute] accepts connections but does not answer
    [refused] refuses connections
    [silent] times out
    [unroutable] has no route
    [unresolved] does not resolve
   *[none] cannot be reached
  }
resync = { $quorum_serves ->
    [yes] A quorum is serving without this server. Move its version-2 aside, in dataDir and
        dataLogDir, and start it: it will fetch the leader's copy. Keep what you moved.
   *[no] No quorum is known to be serving, so this may be the only copy. Back up every
        member's version-2 before you change anything. Once the others serve with the data that
        you expect, move this server's version-2 aside and start it. A standalone server must be
        restored from a backup instead.
  }

## Who is there

too-few-voters = { $voters ->
        [none] Too few voters can be reached for a quorum
       *[other] { $up } of { $voters } voters { $up ->
            [one] is
           *[other] are
        } up{ $up ->
            [0] {""}
           *[other] {" "}and { $looking ->
                [yes] LOOKING
               *[no] not serving
            }
        }; { $need ->
            [none] that is too little weight for a quorum
           *[other] a quorum needs { $need }
        }
    }
    .evidence = These voters cannot be reached: { $missing }.{ $groups ->
        [none] {""}
       *[other] {" "}A quorum needs more than half of the weight in more than half of these groups: { $groups }.
    }{ $voters ->
        [none] {" "}Nothing that was given says how many voters there are.
       *[other] {""}
    }
    .next = Start them, or mend the network, until enough voters can reach each other's election
        and quorum ports. Do not shorten the server list to force a quorum: a missing voter may hold
        the newest writes.
member-out = Server { $server } { $has_log ->
        [yes] has stopped, or is cut off
       *[no] cannot be reached
    }
    .evidence = { $reach ->
        [none] { $has_log ->
            [yes] Its log ends with an exit, or before its peers miss it.
           *[no] It was stopped or frozen, or it no longer reports its state.
        }
        [refused] Connections to { $addresses } are refused: it is not running, or listens elsewhere.
        [mute] Nothing answers at { $addresses }, though connections are accepted: it is frozen or
            still loading its data, the port wants TLS, or a proxy or another program has it.
       *[other] Connections to { $addresses } time out or have no route: its host is down, or a
            firewall is in the way.
    }
    .next = See on its host whether the process runs. { $has_log ->
        [yes] If its log gives no reason, look in the system's log for a kill, such as for lack of memory.
       *[no] If it has exited, give its log to doctor.
    }
unresolved = The name { $name } does not resolve
    .evidence = { $seen_by ->
        [none] Looking it up failed.
       *[other] Server { $seen_by } logs UnknownHostException for it.
    } A server that cannot resolve its own name cannot open its election port either.
    .next = Check the spelling, and that every member can resolve it. In Kubernetes, set
        publishNotReadyAddresses: true on the headless service, since no pod is ready before it has a
        quorum.
client-port-closed = Server { $server } is in the ensemble, but its client port cannot be reached
    .evidence = Its election port answers, while { $address } { reached }. Clients that connect from
        here cannot use it.
    .next = Check its clientPort and clientPortAddress, and its log for a port that it cannot bind
        (ss -ltn on its host). If a firewall keeps only this host out, there is nothing to mend.
election-port-closed = Server { $server } is up, but its election port cannot be reached
    .evidence = Its client port answers, while { $address } { reached }. Either it has bound another
        address than the one dialled, or its listener has died, or a firewall is in the way.
    .next = Compare its own server.{ $server } line, which is what it binds, with { $address }, which is
        what was dialled (ss -ltn on its host). Behind NAT, set quorumListenOnAllIPs=true.
cannot-dial = The election port of server { $peer } cannot be reached by { who }
    .evidence = { $address ->
        [none] The port
       *[other] { $address }
    } { reached }; attempts: { $times }. { $reach ->
        [refused] Server { $peer } is not running, or listens on another address, such as loopback.
        [unroutable] A firewall rejects the port, or that host is down or has another address.
        [silent] A firewall drops the connection, or that host is down or has another address.
       *[other] Server { $peer } is down, or listens elsewhere, or the port is blocked between these two.
    }
    .next = Check that server { $peer } runs, that both files give it the same address, and that the
        election port is open in both directions. If it runs, give doctor its log too.
cannot-bind = The { $port } port cannot be opened by { who }{ $why ->
        [in-use] : it is already in use
        [foreign] : the address is not this host's
        [unresolved] : its own name does not resolve
        [forbidden] : permission is denied
       *[none] {""}
    }
    .evidence = It logs a failure to listen{ $address ->
        [none] {""}
       *[other] {" "}on { $address }
    }.
    .next = { $why ->
        [in-use] Find what has the port (ss -ltnp): often a ZooKeeper that is still running, or a
            server on this host with the same ports or the same myid. Stop it, or choose another port.
        [foreign] Check that its myid names the line with its own address. Behind NAT, in a container or
            with a cloud's public address, set quorumListenOnAllIPs=true.
        [unresolved] Make the name in its own server.N line resolve on its host. In Kubernetes, set
            publishNotReadyAddresses: true on the headless service. quorumListenOnAllIPs=true also works.
        [forbidden] Choose a port above 1023, and check SELinux.
       *[none] Check that the port is free, and that its myid names the line with its own address.
            Behind NAT, set quorumListenOnAllIPs=true.
    }
no-call-back = Server { $peer } does not call back { who }
    .evidence = Of two servers, the one with the smaller id must hang up and wait to be dialled
        back. This server has done so (times: { $times }), but no vote has come from server { $peer }.
    .next = Allow connections from server { $peer } to the election port of { who }, and check the
        address that each of their files gives for that port: it must not be 0.0.0.0, or an old IP
        address. If all that is right, restart server { $peer }, whose listener may be stuck.
standalone = Server { $server } runs standalone, outside the ensemble of { $voters }
    .evidence = It answers srvr with "Mode: standalone". Its clients' writes reach no other server.
    .next = It was started with a zoo.cfg that lacks the server.N lines. Stop its clients, back up
        its version-2, and restart it with the right file.
two-leaders = More than one server leads: { $servers }
    .evidence = Each says that it serves as leader. Either one of them has lost its quorum and will
        step down within syncLimit, or they belong to different ensembles.
    .next = Check again after syncLimit × tickTime. If both still lead, stop their clients, back up
        every version-2, and compare the server.N lines.

## Who is who

lists-differ = { $difference ->
        [absent] Server { $server } is in one member list and not in another
        [role] Server { $server } is a voter in one member list and an observer in another
        [election-port] Two member lists give server { $server } different election ports
        [quorum-port] Two member lists give server { $server } different quorum ports
       *[host] Two member lists give server { $server } different hosts
    }
    .evidence = { $first_source } { $first ->
        [none] does not list it
       *[other] has server.{ $server }={ $first }
    }; { $second_source } { $second ->
        [none] does not list it
       *[other] has server.{ $server }={ $second }
    }.
    .next = { $severity ->
        [note] This is expected if members use a proxy or a second network. If not, give
       *[fault] Give
    } every member the same server.N lines, and restart those that you change, one at a time.
stranger = Server { $stranger } takes part, but is not in the member list of { who }
    .evidence = Messages from or about server { $stranger } are being ignored.
    .next = Give doctor every member's zoo.cfg to see how they differ. All need the same server.N lines.
own-wildcard = Server { $server } gives { $host } as its own address
    .evidence = The address is in { $source }. The server asks its peers to dial it back there.
        Apache before 3.5.8 and 3.6.1 dials that address as given, so after a restart the server
        cannot rejoin.
    .next = Put its real host name in its server.N line, and set quorumListenOnAllIPs=true.
duplicate-myid = Two members have the same myid, { $server }
    .evidence = Both { $first } and { $second } give that id.
    .next = Set each member's myid to the N of the server.N line that has its address, and restart
        the member that you change.
own-id-called = Another member has the same myid as { who }
    .evidence = It was dialled by a server that claims its own id{ $caller ->
        [none] {""}
       *[other] , from { $caller }
    }. Either two hosts have the same myid, or its member list gives its own address to another id.
    .next = Compare the myid files and the server.N lines of both hosts, and renumber the one that
        is wrong.
shared-data-dir = Two files name the same dataDir, and so the same myid
    .evidence = { $first } and { $second } both name { $path }.
    .next = This is fine if the files are from different hosts. On one host, give each server its
        own dataDir.
refused-source = Server { $server } refuses a connection that claims to be server { $member }
    .evidence = It came from { $address }, and the line of server { $member } says { $host }, which
        does not resolve to that address.
    .next = If NAT or a proxy stands between the members, add the address to zabscope.peerSources in
        the zoo.cfg of server { $server }, or set that to * to accept any address. Otherwise
        correct the server.N line, or find out who is at that address.
myid-missing = A server has no myid file
    .evidence = It logs "myid file is missing", and exits.
    .next = Write the N of its own server.N line into a file named myid in its dataDir.
myid-unlisted = myid is { $id }, but there is no server.{ $id } line
    .evidence = The server logs "My id { $id } not in the peer list", and exits.
    .next = Write the N of its own server.N line into myid, or add the line to every member's file.
config-line = { $file }{ $line ->
        [none] {""}
       *[other] , line { $line },
    } { $problem ->
        [no-myid] is missing
        [unlisted-myid] names no listed server
       *[other] { $breaks_apache ->
            [yes] would be refused or misread by Apache ZooKeeper
           *[no] may not do what was meant
        }
    }
    .evidence = { $detail }.
    .next = Correct the file, then test it with zabscope check.

## No progress

stuck-looking = Server { $server } is up but { $leader ->
        [none] finds no leader
       *[other] has not joined leader { $leader }
    }
    .evidence = Voters seen to be up: { $up }{ $need ->
        [none] {""}
       *[other] ; a quorum needs { $need }
    }. Several causes fit: other voters that are not running; an election
        port that is blocked between members, perhaps one way only; a firewall that drops idle
        connections (tcpKeepAlive=true helps); a service mesh (it needs quorumListenOnAllIPs=true); member
        lists that differ; or a myid that is used twice.
    .next = Give doctor every member's zoo.cfg and log. From each server, try the election port of
        every server with a smaller id: only connections in that direction are kept.
never-synced = An election ends for { who }{ $leader ->
        [none] {""}
       *[other] {" "}(the leader is { $leader })
    }, but it never syncs{ $stall ->
        [dialling] : it cannot connect to the leader's quorum port
        [waiting] : too few followers connect to its quorum port
       *[none] {""}
    }
    .evidence = { $rounds ->
        [0] It does not serve yet.
       *[other] Elections after which it did not serve: { $rounds }.
    }{ $address ->
        [none] {""}
       *[other] {" "}From here, the leader's quorum port { $address } { reached }.
    } { $stall ->
        [none] Several causes fit: the quorum port is blocked; a snapshot is on its way, or takes longer than
            initLimit; or it has accepted a newer epoch than the leader's.
       *[other] That port is closed between them, or the leader listens on another address or has stopped.
    }
    .next = Open the quorum port, the first in each server.N line, between all members. If it is open,
        give doctor the logs of the leader and of a follower.
leader-behind = The leader's epoch is older than one that { who } has accepted
    .evidence = The leader offers epoch { $offered }, and { who } has accepted { $accepted }, so it refuses
        to follow. The other members have most likely lost their data and started afresh.
    .next = This server may hold the only copy of the data: back up its version-2 now, and remove
        nothing. To restore that data, stop all members, back up the others too, and copy its
        version-2 in place of theirs.
snapshot-repeats = A snapshot is sent to { who } again and again
    .evidence = The transfer has begun { $times } times{ $each_ms ->
        [0] {""}
       *[other] , about { $each_ms } ms apart,
    } and the server is still not serving.{ $limit_ms ->
        [none] {""}
       *[other] {" "}initLimit allows { $limit_ms } ms.
    }{ $megabytes ->
        [none] {""}
       *[other] {" "}The snapshot has about { $megabytes } MB.
    } { $is_slow ->
        [yes] The transfer takes too long, or its link breaks.
       *[no] Each attempt fails too soon for a timeout to be the reason.
    }
    .next = { $is_slow ->
        [yes] { $init_limit ->
            [none] Double initLimit
           *[other] Set initLimit={ $init_limit } or more
        } on every member, the leader included. It must cover sending and loading the whole snapshot.
       *[no] Read the exception that ends each attempt, in this server's log and in the leader's.
    }
flapping = Server { $server } keeps losing its place in the ensemble
    .evidence = It has stopped serving and come back { $times } times in { $seconds } s, without a restart.
        Several causes fit: pauses of the JVM or the host, a slow disk, or an unsteady network, here or on
        its peers.
    .next = Look for "fsync-ing" in the logs and for long pauses in the GC logs. Each must stay well below
        syncLimit × tickTime{ $limit_ms ->
        [none] {""}
       *[other] , which is { $limit_ms } ms
    }.
rollover = The zxid counter rolled over on { who }
    .evidence = It stepped down as leader so that the counter would not overflow into the epoch.
    .next = Nothing: this election is planned, and comes once in 2³² writes.
rollover-near = The zxid counter will roll over soon
    .evidence = Leader { $server } is at { $zxid }, with { $left } transactions left in its epoch.
    .next = Expect one planned election. To choose its time, restart the leader.

## Disks

awaits-refill = Server { $server } has lost data, and waits for a leader to refill it
    .evidence = { $loss ->
        [damaged] Its files were damaged. They are now in a folder named damaged.N in its version-2.
        [emptied] Its data directory is empty, though its peers remember that it had data.
       *[no-database] Its data directory is empty, and db.autocreate is false.
    } It may have forgotten writes that it acknowledged, so it counts toward no quorum.
    .next = Start the other voters: a quorum of them elects a leader, which sends this server the
        data. If they are gone for good, or this is a first start, create an empty file named
        initialize in this server's dataDir and restart it. Writes that only the missing voters hold
        are then lost.
stale-epoch = The epoch files of { who } are older than its data
    .evidence = { $path ->
        [none] It logs:
       *[other] In { $path }:
    } { $detail }. Apache needs zxid's epoch ≤ currentEpoch ≤ acceptedEpoch, and will not start.
    .next = { resync }
torn-log = A transaction log of { who } is torn
    .evidence = { $path ->
        [none] It logs "Unable to load database" with an EOFException. Most often the newest log
            file is empty.
       *[other] { $path } is empty or lacks its header, and Apache will not start with such a file.
    }
    .next = Free some space if the disk is full. Move the empty log file aside, and no other: it holds no
        transaction.
no-snapshot = There are logs but no snapshot on { who }
    .evidence = { $path ->
        [none] It logs "No snapshot found".
       *[other] The log { $path } exists, but there is no snapshot to replay it onto.
    } { $is_whole ->
        [yes] The logs begin with the first transaction, so nothing is lost. ZooKeeper 3.4 leaves such a
            directory and starts from it; later versions refuse to.
       *[no] Either ZooKeeper 3.4 wrote this directory, or the snapshots are lost.
    }
    .next = After an upgrade from 3.4, start Apache once with snapshot.trust.empty=true.{ $is_whole ->
        [yes] {""}
       *[no] {" "}Otherwise check dataDir. { resync }
    }
cannot-load = The data of { who } cannot be loaded
    .evidence = { $path ->
        [none] It logs "Unable to load database on disk"; the exception there says why.
       *[other] { $path } is damaged or unreadable.
    }
    .next = { resync }
disk-full = The disk of { who } is { $severity ->
        [note] nearly full
       *[fault] full
    }
    .evidence = { $path ->
        [none] It logs "No space left on device".
       *[other] Free space under { $path } is { $free_kib } KiB.
    }
    .next = Free space or grow the volume, and set autopurge.purgeInterval=1. Do not remove files from
        version-2 by hand: zkCleanup.sh knows which are still needed.
slow-fsync = The disk of { who } is slow
    .evidence = An fsync took { $ms } ms{ $limit_ms ->
        [none] {""}
       *[other] , and syncLimit × tickTime is { $limit_ms } ms
    }. A member that stalls for longer than syncLimit allows is dropped.
    .next = Give dataLogDir a disk of its own. Raising syncLimit helps too, but delays every failover from
        a frozen leader.
ack-overdue = A follower of { who } is too slow to acknowledge proposals
    .evidence = Times that the leader dropped a follower for a late ACK: { $times }. The follower's
        disk is slow, or its process or the network stalls.
    .next = Look for "fsync-ing" in the followers' logs. An fsync must take well under syncLimit × tickTime{ $limit_ms ->
        [none] {""}
       *[other] , which is { $limit_ms } ms
    }.

## Advice

stray-bytes = { $is_client ->
        [yes] A ZooKeeper client
       *[no] Something other than a ZooKeeper server
    } dials the election port of { who }
    .evidence = Times seen: { $times }{ $caller ->
        [none] {""}
       *[other] , the last from { $caller }
    }. { $is_client ->
        [yes] The "id" in the log is the start of its request for a session.
       *[no] It is most likely a health check or a scanner.
    } Apache 3.4.6 can stop listening after one such connection.
    .next = { $is_client ->
        [yes] Put the client port in that client's connect string.
       *[no] Point health checks at the client port instead, and have them send srvr.
    }
word-blocked = mntr is not in the whitelist
    .evidence = These servers are up, and refuse it: { $servers }. That is Apache's default.
    .next = For more detail here and in monitoring, add 4lw.commands.whitelist=srvr,mntr to zoo.cfg.
autopurge-off = Autopurge is off
    .evidence = autopurge.purgeInterval is not set in { $files }.
    .next = Set autopurge.purgeInterval=1, unless something else removes old snapshots and logs.
even-voters = The number of voters is even
    .evidence = Of { $voters } voters, { $may_fail } may fail: no more than with { $odd } voters.
    .next = Add a voter, or make one voter an observer.
data-elsewhere = Some myid files and data directories were not examined
    .evidence = The dataDir of { $files } cannot be read from here.
    .next = Run doctor on each member's host too, as a user who can read its dataDir.
assumed-ids = Some server ids are assumed
    .evidence = A connect string has no ids or election ports. These servers are numbered by their place
        in it, and assumed to be voters unless they say otherwise: { $servers }.
    .next = Give a member's zoo.cfg instead{ $conf_blocked ->
        [yes] , or add conf to 4lw.commands.whitelist.
       *[no] . Apache tells its id and its members only while it serves.
    }
not-probed = The election port was not questioned on these servers: { $servers }
    .evidence = { $guard ->
        [tls] sslQuorum is on, so it takes only members with a certificate.
        [sasl] quorum.auth.serverRequireSasl is on, so it takes only members that log in.
       *[hung-up] It hung up on the first question, as it does under sslQuorum or quorum SASL.
    } So their rounds and votes are unknown, and so is the state of any whose client port was not asked.
    .next = Give every member's zoo.cfg or a connect string, and for a server that does not serve, its log.
not-watched = Nothing is known of the servers
    .evidence = The source has closed or fallen silent. The servers may well be serving.
    .next = Check that zabscope attach, the demo or the server still runs. The page keeps dialling it.
binds-loopback = The election port of { who } is open only on loopback
    .evidence = It binds { $address }, where no other host can reach it, and its peers are on other hosts.
    .next = Remove the line of /etc/hosts that gives this host's name a 127.x address, or put its real
        address in its own server.N line. quorumListenOnAllIPs=true also works.
long-pause = The JVM or the host of { who } stands still for too long
    .evidence = It paused for about { $ms } ms{ $limit_ms ->
        [none] {""}
       *[other] , and syncLimit × tickTime is { $limit_ms } ms
    }. A member that is silent for longer than that limit is dropped.
    .next = Look at its GC log, and at swapping and CPU limits on its host. Give the JVM a heap that holds
        the data with room to spare, and fits in memory.

## What one line of a log shows. These have no evidence of their own, but that line.

logged = { $path ->
        [none] Times that { who } logs this: { $times }.
       *[other] See { $path }.
    }
out-of-memory = There is too little memory for { who }
    .next = Raise the JVM's heap (-Xmx) to well above the size of a snapshot, and keep it within the
        memory of the host or container. Then find out what made the data or the requests so large.
no-threads = No more threads can be started by { who }
    .next = Raise the limit on processes (ulimit -u, or the container's), and look for a flood of connections.
        If the JVM fails as it starts, with EPERM, the container's seccomp profile is too old for it: update the
        container runtime.
too-many-files = The limit on open files is reached by { who }
    .next = Raise ulimit -n, and look for a client that leaks connections. maxClientCnxns caps each address.
wrong-java = The Java version does not fit the ZooKeeper of { who }
    .next = Run it with a newer Java, or with the one that it was built for. Check JAVA_HOME, and look
        for jars of two versions in the class path.
missing-class = A Java class that { who } needs is missing
    .next = Put the jar that holds the quoted class on the class path. If the class is ZooKeeper's own,
        install the archive whose name ends in -bin.tar.gz: the other one holds only source code. If a stock
        image fails on one host only, that host's container runtime keeps it from reading its own jars.
fatal = A fatal error stopped { who }
    .next = Doctor has no rule for this error. The quoted line ends with its root cause, if the log has one.
unexplained = An error is logged by { who }
    .next = Doctor has no rule for this error, and cannot tell whether it is the cause. The quoted line ends
        with its root cause, if the log has one.
invalid-config = The configuration of { who } is refused
    .next = Correct what the quoted line names. zabscope check zoo.cfg finds such mistakes, with their lines.
bad-server-line = A server.N line in the zoo.cfg of { who } is malformed
    .next = Write host:quorumPort:electionPort, with no blank or comment after it. Apache says "Address
        unresolved" when the port is no number, which has nothing to do with DNS. zabscope check names the line.
bad-myid = The myid file of { who } does not hold a number
    .next = Write only the N of its own server.N line into it, with no blank, comment or byte order mark.
admin-port = The admin server of { who } cannot start
    .next = Its port, 8080 by default, is most likely in use. Set admin.serverPort to a free one, or
        admin.enableServer=false.
runs-standalone = The zoo.cfg of { who } lists no ensemble, so it runs standalone
    .next = If it should be a member, give it the server.N lines of all members.
too-many-connections = A client has reached the limit of connections at { who }
    .next = Find out why that client opens so many. If many clients share its address, raise maxClientCnxns.
max-buffer = A record is larger than the jute.maxbuffer of { who }
    .next = Start every member with the same -Djute.maxbuffer, above the length in the quoted line.
        zoo.cfg cannot set it. If that length is negative or absurd, the data is damaged instead.
disk-error = The disk of { who } fails
    .next = Check the kernel's log and the volume. Back up its version-2 before you repair anything.
unwritable = A file or directory cannot be used by { who }
    .next = Let the user that runs the server write the quoted path. It needs dataDir, dataLogDir and all that
        is in them, and the directory of zoo.cfg if a start script or a reconfiguration writes there. Check
        that the volume is not mounted read-only.
missing-directory = The data directory of { who } does not exist
    .next = Check dataDir and dataLogDir, and that their volume is mounted. For a new server, create
        version-2 in both.
directories-swapped = The snapshots and logs of { who } are not where dataDir and dataLogDir say
    .next = Stop it and back up both directories. Then move the snapshot.* files to dataDir/version-2 and
        the log.* files to dataLogDir/version-2, or put the two settings back as they were.
epoch-file = An epoch file of { who } is empty or half written
    .next = This follows a full disk or a power loss. { resync }
bad-snapshot = A snapshot of { who } is damaged
    .next = The server falls back on an older snapshot, if it has one. Check its disk.
digest-mismatch = The data of { who } differs from its leader's
    .next = { resync }
tls-name = The TLS handshake of { who } fails: a certificate does not match its host's name
    .next = Issue each member a certificate whose subject alternative names have the host in its server.N
        line, and the name to which its address resolves back.
tls-untrusted = The TLS handshake of { who } fails: a certificate is not trusted
    .next = Put the authority of every member's certificate in every ssl.quorum.trustStore. Each
        certificate must be valid both for servers and for clients.
tls-refused = The TLS handshake of { who } fails: a peer refuses its certificate
    .next = The peer's log says why. Either the peer's ssl.quorum.trustStore lacks the authority of this
        certificate, or the certificate's names do not match this host.
tls-expired = The TLS handshake of { who } fails: a certificate has expired, or is not valid yet
    .next = Renew the certificate, and check the clocks of the hosts.
tls-store = The TLS key store or trust store of { who } cannot be read
    .next = Check the location, password and type of ssl.quorum.keyStore and ssl.quorum.trustStore.
tls-needs-netty = TLS for clients needs Netty, which { who } does not use
    .next = Set serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory.
tls-mixed = Only one end uses TLS, on a connection of { who }
    .next = Give every member the same sslQuorum. To change it while they run, first set
        portUnification=true on all. A health check or a service mesh on these ports can cause this too.
tls-handshake = The TLS handshake of { who } with a peer fails
    .next = Give doctor the log of the other end, which usually has the reason. Compare the certificates,
        protocols and cipher suites of both.
sasl-login = The SASL login of { who } fails
    .next = The quoted line has the reason. Check the JAAS file and its section's name, and for Kerberos
        the keytab, the principal and the host's clock.
sasl-rejected = SASL authentication between { who } and a peer fails
    .next = The user and password in each member's QuorumLearner section must be in every QuorumServer
        section. For Kerberos, check quorum.auth.kerberos.servicePrincipal.
sasl-missing = A connection to { who } does not authenticate, though SASL is required
    .next = Set quorum.auth.enableSasl and quorum.auth.learnerRequireSasl on every member, before
        quorum.auth.serverRequireSasl on any. A health check on these ports can cause this too.
listener-died = The election port is no longer served by { who }
    .next = The lines before this one say why. Restart the server once that is put right.
wildcard-call-back = A peer is dialled at 0.0.0.0 by { who }
    .next = If this server's zoo.cfg has 0.0.0.0 in that peer's line, its myid is wrong: it should be that
        line's N. Otherwise the peer has 0.0.0.0 in its own line, which Apache before 3.5.8 and 3.6.1 passes
        on. Put real host names in all lines, and set quorumListenOnAllIPs=true.
leader-unlisted = The elected leader is not in the member list of { who }
    .next = Give every member the same server.N lines.
newer-config = A follower has a newer dynamic configuration than its leader, { who }, which turns it away
    .next = Compare the versions in the names of the zoo.cfg.dynamic files. The members may have lost data,
        or had their files written anew. Back up everything, then give all members the same dynamic file.
follower-ahead = A follower has newer data than the elected leader, { who }
    .next = Once, this is put right by the next election. If it repeats, that follower's votes do not
        reach the others, or they have lost data. Back up its version-2, and check its election port.
another-ensemble = The other members were started from empty disks, and { who } keeps the earlier data
    .next = To go back to that data, empty the other servers and start this one first. To give it up,
        move this server's version-2 aside.
history-misfit = The history that the leader sends does not fit that of { who }
    .next = { resync }
sync-timeout = The sync of { who } does not end within initLimit
    .next = Double initLimit on every member. It must cover sending and loading a whole snapshot. If the
        data is small, look for a slow disk, long pauses or lost packets.
sync-throttled = Too many learners sync with { who } at once
    .next = They will try again. With many observers, raise leader.maxConcurrentSnapSyncs.
stray-on-quorum-port = Something other than a follower dials the quorum port of { who }
    .next = Point clients and health checks at the client port. Check that no server.N line has its two
        ports the wrong way round.
leader-silent = The leader fell silent, and { who } gave up on it
    .next = The leader or the network stalled for longer than syncLimit × tickTime. Give doctor the
        leader's log, and look there for slow fsyncs and pauses.
leader-closed = The leader closed its connection with { who }
    .next = The leader stopped, stepped down or dropped this server. Only its own log says why, so give
        that to doctor.
follower-silent = A follower fell silent, and { who } gave up on it
    .next = The follower or the network stalled for longer than syncLimit × tickTime, or for longer than
        initLimit × tickTime during a sync. Give doctor that follower's log.
lost-followers = Too few followers were left, so { who } stepped down as leader
    .next = Give doctor the followers' logs, which say why they left.
not-serving = Clients are turned away, because { who } is not serving
    .next = It has no quorum, or has not synced yet. Give doctor its log from the last start, and its zoo.cfg.

## The report of `zabscope doctor`

column-server = Server
column-address = Address
column-state = State
column-round = Round
column-epoch = Epoch
column-zxid = Zxid
column-source = Source
state-unknown = unknown
state-unreachable = unreachable
state-not-serving = not serving
source-node = inspector
source-log = log
source-srvr = srvr
source-election-port = election port
source-disk = data directory
label-fault = FAULT
label-note = Note
label-evidence = Evidence ({ $basis ->
    [file] files
    [probe] probes
    [log] logs
   *[node] inspector
  }):
label-next = Next:
verdict-healthy = Healthy: no fault found.
verdict-logs-healthy = Healthy where the logs end: no fault found. They say nothing of later, or of servers whose logs are missing.
verdict-faults = { $count ->
    [one] 1 fault
   *[other] { $count } faults
  } found.
verdict-unexamined = Unable to examine the ensemble: its members did not answer.
verdict-logs-unclear = No fault is found, but the logs do not show a server that serves. Give more of them, or a zoo.cfg.
label-quote = { $file }, line { $line }:
label-consequences = { $consequence_of ->
        [too-few-voters] Details:
       *[other] Likely consequences:
    }
state-not-asked = not asked
verdict-unsettled = No fault is found, but not every member serves yet. Run doctor again in a few seconds.
