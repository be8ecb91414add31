# 与 en.ftl 的消息一一对应。换行处不留空格；需要空格时写 {" "}。

## 共用短语

who = { $server ->
    [none] 某台服务器
   *[other] 服务器 { $server }{" "}
  }
reached = { $reach ->
    [open] 可以连接
    [mute] 接受连接但没有应答
    [refused] 拒绝连接
    [silent] 连接超时
    [unroutable] 没有路由
    [unresolved] 无法解析
   *[none] 无法连接
  }
resync = { $quorum_serves ->
    [yes] 其余过半节点正在提供服务。把它 dataDir 和 dataLogDir 下的 version-2 移到别处再启动，
        它会从 Leader 同步数据。移走的文件请保留。
   *[no] 目前没有确认过半节点在提供服务，这里可能是唯一的数据副本。改动之前先备份每个节点的 version-2。
        等其余节点带着正确的数据恢复服务后，再把它的目录移到别处并启动。单机模式的服务器则需要从备份恢复。
  }

## 谁在线

too-few-voters = { $voters ->
        [none] 能连上的投票节点太少，无法过半
       *[other] { $voters } 个投票节点中只有 { $up } 个在线{ $up ->
            [0] {""}
           *[other] { $looking ->
                [yes] 且处于 LOOKING
               *[no] 且未提供服务
            }
        }；{ $need ->
            [none] 权重不足以构成法定人数
           *[other] 过半需要 { $need } 个
        }
    }
    .evidence = 无法连接这些投票节点：{ $missing }。{ $groups ->
        [none] {""}
       *[other] 法定人数要求在过半的组里都拿到过半的权重，各组为：{ $groups }。
    }{ $voters ->
        [none] 所给的材料没有说明一共有多少投票节点。
       *[other] {""}
    }
    .next = 启动它们或修复网络，直到足够多的投票节点的选举端口和仲裁端口互通。
        不要靠删减服务器列表来凑够过半：缺席的节点上可能有最新的写入。
member-out = { $has_log ->
        [yes] 服务器 { $server } 已停止，或者网络不通
       *[no] 无法连接服务器 { $server }
    }
    .evidence = { $reach ->
        [none] { $has_log ->
            [yes] 它的日志以退出结束，或者在其他节点发现它失联之前就结束了。
           *[no] 它已被停止或冻结，或者不再发来记录。
        }
        [refused] { $addresses } 拒绝连接：进程没有运行，或者监听在别处。
        [mute] { $addresses } 接受连接但没有应答：进程已冻结或仍在加载数据，该端口要求 TLS，或者端口被代理或其他程序占用。
       *[other] { $addresses } 连接超时或没有路由：主机已停机，或者被防火墙拦截。
    }
    .next = 到它的主机上查看进程是否在运行。{ $has_log ->
        [yes] 如果它的日志没有给出原因，请在系统日志里查找它是否被杀掉，例如因为内存不足。
       *[no] 如果已经退出，把它的日志交给 doctor。
    }
unresolved = 主机名 { $name } 无法解析
    .evidence = { $seen_by ->
        [none] 域名解析失败。
       *[other] 服务器 { $seen_by } 的日志中有它的 UnknownHostException。
    }解析不了自己主机名的服务器也无法打开选举端口。
    .next = 检查拼写，并确认每个节点都能解析它。在 Kubernetes 中，给 headless service 设置
        {" "}publishNotReadyAddresses: true，因为形成过半之前没有 Pod 会就绪。
client-port-closed = 服务器 { $server } 已加入集群，但它的客户端端口无法连接
    .evidence = 它的选举端口有应答，而 { $address } { reached }。从这里连接的客户端无法使用它。
    .next = 请检查它的 clientPort 和 clientPortAddress，并查看日志里有没有无法绑定的端口（在它的主机上运行 ss -ltn）。
        如果只是防火墙挡住了这台主机，则无需处理。
election-port-closed = 服务器 { $server } 在线，但它的选举端口无法连接
    .evidence = 它的客户端端口有应答，而 { $address } { reached }。
        可能是它绑定的地址与被连接的地址不同，也可能是监听线程已退出，或者被防火墙拦截。
    .next = 它绑定的是自己配置中的 server.{ $server } 一行，请与被连接的 { $address } 对照（在它的主机上运行 ss -ltn）。
        位于 NAT 之后时，设置 quorumListenOnAllIPs=true。
cannot-dial = { who }连不上服务器 { $peer } 的选举端口
    .evidence = { $address ->
        [none] 该端口
       *[other] { $address }{" "}
    }{ reached }，已尝试 { $times } 次。{ $reach ->
        [refused] 服务器 { $peer } 没有运行，或者监听在别的地址上，例如回环地址。
        [unroutable] 端口被防火墙拒绝，或者那台主机已停机或换了地址。
        [silent] 连接被防火墙丢弃，或者那台主机已停机或换了地址。
       *[other] 服务器 { $peer } 已停止，或者监听在别处，或者两者之间的端口被拦截。
    }
    .next = 确认服务器 { $peer } 在运行、双方配置中它的地址相同，并且选举端口双向开放。如果它在运行，请把它的日志也交给 doctor。
cannot-bind = { who }无法打开{ $port ->
        [client] 客户端
        [quorum] 仲裁
       *[election] 选举
    }端口{ $why ->
        [in-use] ：端口已被占用
        [foreign] ：该地址不属于这台主机
        [unresolved] ：它自己的主机名无法解析
        [forbidden] ：没有权限
       *[none] {""}
    }
    .evidence = 日志显示监听{ $address ->
        [none] {""}
       *[other] {" "}{ $address }{" "}
    }失败。
    .next = { $why ->
        [in-use] 查出是谁占用了端口（ss -ltnp）：常常是仍在运行的 ZooKeeper，或者本机上端口或 myid 相同的另一台服务器。
            停掉它，或者换一个端口。
        [foreign] 确认它的 myid 对应写有自己地址的那一行。位于 NAT 之后、容器之中或使用云主机的公网地址时，
            设置 quorumListenOnAllIPs=true。
        [unresolved] 让它自己 server.N 行中的主机名能在本机解析。在 Kubernetes 中，给 headless service 设置
            {" "}publishNotReadyAddresses: true。也可以设置 quorumListenOnAllIPs=true。
        [forbidden] 选用大于 1023 的端口，并检查 SELinux。
       *[none] 确认端口空闲，并且它的 myid 对应写有自己地址的那一行。位于 NAT 之后时，设置 quorumListenOnAllIPs=true。
    }
no-call-back = 服务器 { $peer } 没有回连{ who }
    .evidence = 它连上服务器 { $peer } 后按较小 id 的规则挂断了 { $times } 次，却没有收到对方的选票。
        只有较大 id 发起的连接才会保留。
    .next = 打通从服务器 { $peer } 到{ who }选举端口的网络，并检查双方配置中写的地址：不能是 0.0.0.0，也不能是过时的 IP。
        如果都没问题，重启服务器 { $peer }，它的监听线程可能卡住了。
standalone = 服务器 { $server } 以单机模式运行，不在这个 { $voters } 节点的集群中
    .evidence = 它的 srvr 显示 "Mode: standalone"。客户端写入它的数据不会到达其他服务器。
    .next = 它读到的配置没有 server.N 各行。先停止它的客户端，备份 version-2，再用正确的配置启动。
two-leaders = 不止一台服务器是 Leader：{ $servers }
    .evidence = 它们都自称正以 Leader 身份提供服务。可能其中一台已失去过半支持，会在 syncLimit 内退位；也可能它们属于不同的集群。
    .next = 过 syncLimit × tickTime 之后再检查一次。如果仍然如此，先停止客户端，备份每个节点的 version-2，再对照 server.N 各行。

## 谁是谁

lists-differ = { $difference ->
        [absent] 服务器 { $server } 只出现在部分成员列表中
        [role] 服务器 { $server } 在一份成员列表中是投票节点，在另一份中是 Observer
        [election-port] 两份成员列表中服务器 { $server } 的选举端口不同
        [quorum-port] 两份成员列表中服务器 { $server } 的仲裁端口不同
       *[host] 两份成员列表中服务器 { $server } 的主机不同
    }
    .evidence = { $first_source } { $first ->
        [none] 没有列出它
       *[other] 写的是 server.{ $server }={ $first }
    }；{ $second_source } { $second ->
        [none] 没有列出它
       *[other] 写的是 server.{ $server }={ $second }
    }。
    .next = { $severity ->
        [note] 如果中间有代理或第二张网络，这是正常的。否则，
       *[fault] {""}
    }让每个节点使用相同的 server.N 各行，并逐台重启改动过的节点。
stranger = 服务器 { $stranger } 参与了选举，但不在{ who }的成员列表中
    .evidence = 来自服务器 { $stranger } 或投给它的消息在那里被忽略。
    .next = 把每个节点的 zoo.cfg 交给 doctor 查看差异。所有节点的 server.N 各行必须相同。
own-wildcard = 服务器 { $server } 把自己的地址写成了 { $host }
    .evidence = 见 { $source }。它会把这个地址发给其他节点用于回连。
        3.5.8 和 3.6.1 之前的 Apache 会照此连接，因此它重启后无法重新加入。
    .next = 在那一行写上它真实的主机名，并设置 quorumListenOnAllIPs=true。
duplicate-myid = 两个节点的 myid 相同，都是 { $server }
    .evidence = { $first } 和 { $second } 给出的都是这个 id。
    .next = 每个节点的 myid 应是写有它自己地址的 server.N 中的 N。改完后重启该节点。
own-id-called = 另一个节点的 myid 与{ who }相同
    .evidence = 有服务器用它自己的 id 连接它{ $caller ->
        [none] {""}
       *[other] ，来源是 { $caller }
    }。可能是两台主机的 myid 相同，也可能是它的列表把自己的地址写给了别的 id。
    .next = 对照两台主机的 myid 文件和 server.N 各行，给写错的那台重新编号。
shared-data-dir = 两份配置使用同一个 dataDir，因而 myid 也相同
    .evidence = { $first } 和 { $second } 都指向 { $path }。
    .next = 如果它们来自不同的主机，这是正常的。在同一台主机上，请各用各的目录。
refused-source = 服务器 { $server } 拒绝了一个自称是服务器 { $member } 的连接
    .evidence = 连接来自 { $address }，而服务器 { $member } 那一行写的是 { $host }，解析不到这个地址。
    .next = 如果成员之间有 NAT 或代理，请把该地址加入服务器 { $server } 的 zoo.cfg 中的 zabscope.peerSources，
        或把它设为 * 以接受任何地址。否则请改正那一行，或查明这个地址上是谁。
myid-missing = 有一台服务器缺少 myid 文件
    .evidence = 它的日志显示 "myid file is missing"，随后退出。
    .next = 在它的 dataDir 下创建 myid 文件，写入它自己的 server.N 中的 N。
myid-unlisted = myid 是 { $id }，但配置中没有 server.{ $id }
    .evidence = 日志显示 "My id { $id } not in the peer list"，随后退出。
    .next = 把它自己的 server.N 中的 N 写入 myid，或者在每个节点的配置中加上这一行。
config-line = { $file }{ $line ->
        [none] {""}
       *[other] {" "}第 { $line } 行
    }：{ $problem ->
        [no-myid] 文件不存在或无法读取
        [bad-myid] 第一行必须只有一个数字
        [unlisted-myid] 这个 id 不在服务器列表中
        [byte-order-mark] 文件以 BOM 开头，Apache 会读错
        [trailing-comment] Apache 会把行尾的注释当成值的一部分
        [blanks] 含有 Apache 不会忽略的空白
        [not-ascii] 含有非 ASCII 字符，而 Apache 按 Latin-1 读取
        [backslash] 路径中的反斜杠会被当作转义符
        [wrong-case] 配置项的大小写不对，Apache 会忽略它
        [missing] 缺少必需的配置项
        [bad-value] 配置项的值无效
        [bad-server] server.N 的格式不对
        [repeated-server] 同一个 id 有两个地址
        [shared-address] 两个 id 使用同一个地址
        [repeated] 配置项重复，以最后一个为准
        [unknown] 未知的配置项
       *[other] { $breaks_apache ->
            [yes] Apache ZooKeeper 会拒绝或读错
           *[no] 效果可能与本意不符
        }
    }
    .evidence = zabscope check 的报告：{ $detail }。
    .next = 改正后用 zabscope check 检查。

## 没有进展

stuck-looking = 服务器 { $server } 在线，但{ $leader ->
        [none] 找不到 Leader
       *[other] 没有加入 Leader { $leader }
    }
    .evidence = 确认在线的投票节点有 { $up } 个{ $need ->
        [none] {""}
       *[other] ，过半需要 { $need } 个
    }。可能的原因不止一个：其他投票节点没有运行；节点之间的选举端口被拦截，也许只是单向；防火墙丢弃了空闲连接（可设 tcpKeepAlive=true）；服务网格（需要 quorumListenOnAllIPs=true）；成员列表不一致；myid 重复。
    .next = 把每个节点的 zoo.cfg 和日志都交给 doctor。从每台服务器试连所有 id 更小的服务器的选举端口：只有这个方向的连接会保留。
never-synced = { who }完成了选举{ $leader ->
        [none] {""}
       *[other] （Leader 是 { $leader }）
    }，但始终没有完成同步{ $stall ->
        [dialling] ：它连不上 Leader 的仲裁端口
        [waiting] ：连到它仲裁端口的 Follower 太少
       *[none] {""}
    }
    .evidence = { $rounds ->
        [0] 它还没有提供服务。
       *[other] 有 { $rounds } 次选举之后它都没有提供服务。
    }{ $address ->
        [none] {""}
       *[other] 从这里看，Leader 的仲裁端口 { $address } { reached }。
    }{ $stall ->
        [none] 可能的原因不止一个：仲裁端口被拦截；快照正在传输或耗时超过 initLimit；它接受过比 Leader 更新的 epoch。
       *[other] 两者之间的这个端口不通，或者 Leader 监听在别的地址上，或者已经停止。
    }
    .next = 在所有节点之间开放仲裁端口，即 server.N 中的第一个端口。如果已经开放，把 Leader 和一个 Follower 的日志交给 doctor。
leader-behind = Leader 的 epoch 比{ who }已接受的更旧
    .evidence = Leader 提出的 epoch 是 { $offered }，而{ who }已接受 { $accepted }，所以拒绝跟随。
        其余节点很可能丢失了数据并从头开始。
    .next = 它上面可能是唯一的数据副本：立即备份它的 version-2，不要删除任何文件。
        要恢复这份数据，请停止所有节点，备份其余节点，再用它的 version-2 替换它们的。
snapshot-repeats = { who }反复接收快照
    .evidence = 已开始 { $times } 次{ $each_ms ->
        [0] {""}
       *[other] ，间隔约 { $each_ms } ms
    }，始终没有提供服务。{ $limit_ms ->
        [none] {""}
       *[other] initLimit 允许 { $limit_ms } ms。
    }{ $megabytes ->
        [none] {""}
       *[other] 快照约 { $megabytes } MB。
    }{ $is_slow ->
        [yes] 传输太慢，或者连接中途断开。
       *[no] 每次都失败得太快，不会是超时造成的。
    }
    .next = { $is_slow ->
        [yes] 在包括 Leader 在内的每个节点上{ $init_limit ->
            [none] 把 initLimit 加倍
           *[other] 设置 initLimit={ $init_limit } 或更大
        }。它必须够传输并加载整个快照。
       *[no] 在这台服务器和 Leader 的日志里，查看结束每次尝试的那个异常。
    }
flapping = 服务器 { $server } 反复脱离集群
    .evidence = 它在 { $seconds } 秒内 { $times } 次停止服务又恢复，其间没有重启。可能的原因不止一个：
        它或其他节点的 JVM 或主机停顿、磁盘慢、网络不稳。
    .next = 在日志中查找 "fsync-ing"，在 GC 日志中查找长时间停顿。它们都必须远小于 syncLimit × tickTime{ $limit_ms ->
        [none] {""}
       *[other] ，即 { $limit_ms } ms
    }。
rollover = { who }的事务 ID 计数器已用尽
    .evidence = 为了不让计数器溢出到 epoch，它主动放弃了 Leader 身份。
    .next = 无需处理：这是计划内的选举，每 2³² 次写入发生一次。
rollover-near = 事务 ID 计数器即将用尽
    .evidence = Leader { $server } 已到 { $zxid }，本 epoch 还剩 { $left } 个事务。
    .next = 届时会有一次计划内的选举。想自己选择时间，可以重启 Leader。

## 磁盘

awaits-refill = 服务器 { $server } 丢失了数据，正在等待 Leader 为它补齐
    .evidence = { $loss ->
        [damaged] 它的文件已损坏，现已移到 version-2 下名为 damaged.N 的文件夹中。
        [emptied] 它的数据目录是空的，但其他服务器记得它曾有数据。
       *[no-database] 它的数据目录是空的，而 db.autocreate 为 false。
    }它可能忘掉了自己确认过的写入，所以不计入任何法定人数。
    .next = 启动其他投票者：它们过半后会选出 Leader，由 Leader 为它补齐数据。如果它们再也无法启动，
        或者这是首次启动，就在它的 dataDir 中创建名为 initialize 的空文件并重启它。
        这样做会丢失只存在于缺席投票者上的写入。
stale-epoch = { who }的 epoch 文件比它的数据更旧
    .evidence = { $path ->
        [none] 日志显示：
       *[other] { $path } 中：
    }{ $detail }。Apache 要求 zxid 的 epoch ≤ currentEpoch ≤ acceptedEpoch，否则不会启动。
    .next = { resync }
torn-log = { who }有一个事务日志不完整
    .evidence = { $path ->
        [none] 日志显示 "Unable to load database" 和 EOFException。通常是最新的事务日志文件为空。
       *[other] { $path } 为空或缺少文件头，Apache 因此无法启动。
    }
    .next = 如果磁盘已满，先腾出空间。只把这个空的日志文件移到别处：它里面没有任何事务。
no-snapshot = { who }有事务日志却没有快照
    .evidence = { $path ->
        [none] 日志显示 "No snapshot found"。
       *[other] 存在 { $path }，却没有可作为起点的快照。
    }{ $is_whole ->
        [yes] 日志从第一个事务开始，所以没有数据丢失。ZooKeeper 3.4 会留下这样的目录，也能从它启动；之后的版本会拒绝启动。
       *[no] 这个目录可能是 ZooKeeper 3.4 写的，也可能是快照丢失了。
    }
    .next = 如果是从 3.4 升级，用 snapshot.trust.empty=true 启动一次 Apache。{ $is_whole ->
        [yes] {""}
       *[no] 否则请检查 dataDir。{ resync }
    }
cannot-load = { who }的数据无法加载
    .evidence = { $path ->
        [none] 日志显示 "Unable to load database on disk"，原因见其后的异常。
       *[other] { $path } 已损坏或无法读取。
    }
    .next = { resync }
disk-full = { who }的磁盘{ $severity ->
        [note] 快满了
       *[fault] 已满
    }
    .evidence = { $path ->
        [none] 日志显示 "No space left on device"。
       *[other] { $path } 只剩 { $free_kib } KiB。
    }
    .next = 腾出空间或扩容，并设置 autopurge.purgeInterval=1。不要手工删除 version-2 中的文件：zkCleanup.sh 知道哪些仍然需要。
slow-fsync = { who }的磁盘很慢
    .evidence = 一次 fsync 用了 { $ms } ms{ $limit_ms ->
        [none] {""}
       *[other] ，而 syncLimit × tickTime 是 { $limit_ms } ms
    }。停顿超过 syncLimit 的节点会被断开。
    .next = 给 dataLogDir 单独一块磁盘。调大 syncLimit 也有帮助，但 Leader 冻结时的故障转移会变慢。
ack-overdue = { who }的一个 Follower 确认提案太慢
    .evidence = Leader 已因此断开连接 { $times } 次。可能是它的磁盘慢、进程停顿，或者网络停顿。
    .next = 在各 Follower 的日志中查找 "fsync-ing"。一次 fsync 必须远小于 syncLimit × tickTime{ $limit_ms ->
        [none] {""}
       *[other] ，即 { $limit_ms } ms
    }。

## 建议

stray-bytes = 有{ $is_client ->
        [yes] {" "}ZooKeeper 客户端
       *[no] 非 ZooKeeper 程序
    }连接{ who }的选举端口
    .evidence = 共 { $times } 次{ $caller ->
        [none] {""}
       *[other] ，最近一次来自 { $caller }
    }。{ $is_client ->
        [yes] 日志里的“id”其实是它建立会话的请求的开头。
       *[no] 多半是健康检查或扫描器。
    }Apache 3.4.6 遇到一次就可能停止监听。
    .next = { $is_client ->
        [yes] 在那个客户端的连接字符串里改用客户端端口。
       *[no] 把这类探测改为对客户端端口发送 srvr。
    }
word-blocked = mntr 不在四字命令白名单中
    .evidence = 这些服务器在线，但拒绝了它：{ $servers }。这是 Apache 的默认设置。
    .next = 想在这里和监控中看到更多信息，请在 zoo.cfg 中加上 4lw.commands.whitelist=srvr,mntr。
autopurge-off = 自动清理未开启
    .evidence = { $files } 没有设置 autopurge.purgeInterval。
    .next = 设置 autopurge.purgeInterval=1，除非已有别的程序清理旧的快照和日志。
even-voters = 投票节点的数量是偶数
    .evidence = { $voters } 个投票节点能容忍 { $may_fail } 个故障，与 { $odd } 个相同。
    .next = 增加一个投票节点，或者把一个改为 Observer。
data-elsewhere = 部分 myid 文件和数据目录未经检查
    .evidence = 从这里读不到 { $files } 的 dataDir。
    .next = 也请在每个节点的主机上，以能读取 dataDir 的用户运行 doctor。
assumed-ids = 部分服务器 id 是假定的
    .evidence = 连接字符串中没有 id 和选举端口。这些服务器按出现的顺序编号，未表明身份的都当作投票节点：{ $servers }。
    .next = 改为提供某个节点的 zoo.cfg{ $conf_blocked ->
        [yes] ，或者把 conf 加入 4lw.commands.whitelist。
       *[no] 。Apache 只有在提供服务时才会告知自己的 id 和成员。
    }
not-probed = 没有询问这些服务器的选举端口：{ $servers }
    .evidence = { $guard ->
        [tls] 已开启 sslQuorum，它只接受持有证书的成员。
        [sasl] 已开启 quorum.auth.serverRequireSasl，它只接受通过认证的成员。
       *[hung-up] 它在第一次询问时就挂断了，开启 sslQuorum 或仲裁 SASL 时就会这样。
    }因此它们的轮次和选票未知；没有询问过客户端端口的服务器，状态也未知。
    .next = 提供每个节点的 zoo.cfg 或一个连接字符串；对于没有提供服务的服务器，再提供它的日志。
not-watched = 目前对这些服务器一无所知
    .evidence = 数据来源已断开或没有响应。服务器很可能仍在提供服务。
    .next = 确认 zabscope attach、演示或服务器还在运行。页面会不断重连。
binds-loopback = { who }的选举端口只开在回环地址上
    .evidence = 它绑定的是 { $address }，别的主机连不上，而它的同伴都在别的主机上。
    .next = 删掉 /etc/hosts 中把本机主机名指向 127.x 的那一行，或者在它自己的 server.N 行里写上真实地址。
        也可以设置 quorumListenOnAllIPs=true。
long-pause = { who }的 JVM 或主机停顿太久
    .evidence = 它停顿了约 { $ms } ms{ $limit_ms ->
        [none] {""}
       *[other] ，而 syncLimit × tickTime 是 { $limit_ms } ms
    }。沉默超过这个期限的节点会被踢出。
    .next = 查看它的 GC 日志，以及主机的交换分区和 CPU 限额。给 JVM 的堆要装得下数据且有富余，又不超出内存。

## 日志中的一行就能说明的问题。它们的证据就是那一行。

logged = { $path ->
        [none] { who }的日志里出现了 { $times } 次。
       *[other] 见 { $path }。
    }
out-of-memory = { who }内存不足
    .next = 把 JVM 的堆（-Xmx）调到远大于一份快照的大小，同时不要超出主机或容器的内存。再查明数据或请求为什么这么大。
no-threads = { who }无法再创建线程
    .next = 调高进程数限制（ulimit -u，或容器的限制），并检查是否有大量连接涌入。
        如果 JVM 一启动就报 EPERM，说明容器的 seccomp 配置太旧，请升级容器运行时。
too-many-files = { who }打开的文件数已达上限
    .next = 调高 ulimit -n，并查找泄漏连接的客户端。maxClientCnxns 可以限制每个地址的连接数。
wrong-java = { who }的 Java 版本与 ZooKeeper 不匹配
    .next = 改用更新的 Java，或者它编译时针对的版本。检查 JAVA_HOME，以及类路径里是否混有两个版本的 jar。
missing-class = { who }缺少所需的 Java 类
    .next = 把包含所引类的 jar 加入类路径。如果缺的是 ZooKeeper 自己的类，请安装名字以 -bin.tar.gz 结尾的压缩包：另一个只有源代码。
        如果现成的镜像只在某台主机上失败，是那台主机的容器运行时让它读不到自己的 jar。
fatal = { who }因致命错误而停止
    .next = doctor 没有针对这个错误的规则。如果日志里有根本原因，它就在所引那一行的末尾。
unexplained = { who }记录了一个错误
    .next = doctor 没有针对这个错误的规则，也无法判断它是不是起因。如果日志里有根本原因，它就在所引那一行的末尾。
invalid-config = { who }的配置被拒绝
    .next = 按所引那一行的提示修改。zabscope check zoo.cfg 能找出这类错误及其行号。
bad-server-line = { who }的 zoo.cfg 中有一行 server.N 格式不对
    .next = 写成 host:quorumPort:electionPort，后面不要有空格或注释。端口不是数字时 Apache 会报 "Address unresolved"，
        这与 DNS 无关。zabscope check 会指出是哪一行。
bad-myid = { who }的 myid 文件里不是数字
    .next = 里面只写它自己 server.N 行的 N，不要有空格、注释或 BOM。
admin-port = { who }的 AdminServer 无法启动
    .next = 多半是它的端口（默认 8080）已被占用。把 admin.serverPort 改成空闲端口，或者设置 admin.enableServer=false。
runs-standalone = { who }的 zoo.cfg 没有列出集群，所以它以单机模式运行
    .next = 如果它应当是集群成员，请给它加上所有节点的 server.N 行。
too-many-connections = 有客户端达到了{ who }的连接数上限
    .next = 查明那个客户端为什么开这么多连接。如果是许多客户端共用一个地址，请调高 maxClientCnxns。
max-buffer = 有一条记录超过了{ who }的 jute.maxbuffer
    .next = 用相同的 -Djute.maxbuffer 启动每个节点，取值要大于所引那一行里的长度。zoo.cfg 里设置它无效。
        如果那个长度是负数或大得离谱，则是数据损坏了。
disk-error = { who }的磁盘出错
    .next = 检查内核日志和存储卷。修复之前先备份它的 version-2。
unwritable = { who }无法使用某个文件或目录
    .next = 让运行服务器的用户能写所引的路径。它需要 dataDir、dataLogDir 及其中所有文件；如果启动脚本或动态配置会写 zoo.cfg，还需要它所在的目录。并确认存储卷不是只读挂载。
missing-directory = { who }的数据目录不存在
    .next = 检查 dataDir 和 dataLogDir，确认存储卷已挂载。如果是新服务器，在两处都创建 version-2。
directories-swapped = { who }的快照和日志不在 dataDir 和 dataLogDir 所指的位置
    .next = 停止它，并备份这两个目录。然后把 snapshot.* 移到 dataDir/version-2，把 log.* 移到 dataLogDir/version-2；
        或者把这两项设置改回原样。
epoch-file = { who }的某个 epoch 文件是空的，或者只写了一半
    .next = 这通常发生在磁盘写满或断电之后。{ resync }
bad-snapshot = { who }有一份快照已损坏
    .next = 如果还有更早的快照，服务器会改用它。请检查磁盘。
digest-mismatch = { who }的数据与 Leader 的不一致
    .next = { resync }
tls-name = { who }的 TLS 握手失败：证书与主机名不符
    .next = 给每个节点签发的证书，其 SAN 要包含它 server.N 行里的主机名，以及它的地址反向解析得到的名字。
tls-untrusted = { who }的 TLS 握手失败：证书不受信任
    .next = 把签发各节点证书的 CA 放进每个节点的 ssl.quorum.trustStore。每张证书都必须既能用于服务端，也能用于客户端。
tls-refused = { who }的 TLS 握手失败：同伴拒绝了它的证书
    .next = 原因在同伴的日志里：同伴的 ssl.quorum.trustStore 里没有签发这张证书的 CA，或者证书中的名字与本机不符。
tls-expired = { who }的 TLS 握手失败：证书已过期或尚未生效
    .next = 更新证书，并检查各主机的时钟。
tls-store = { who }读不了 TLS 的密钥库或信任库
    .next = 检查 ssl.quorum.keyStore 和 ssl.quorum.trustStore 的位置、密码和类型。
tls-needs-netty = 面向客户端的 TLS 需要 Netty，而{ who }没有使用
    .next = 设置 serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory。
tls-mixed = { who }的某条连接上只有一端使用 TLS
    .next = 让每个节点的 sslQuorum 一致。要在运行中切换，先给所有节点设置 portUnification=true。
        这些端口上的健康检查或服务网格也会造成这种情况。
tls-handshake = { who }与同伴的 TLS 握手失败
    .next = 把另一端的日志交给 doctor，原因通常在那里。对照双方的证书、协议版本和加密套件。
sasl-login = { who }的 SASL 登录失败
    .next = 原因在所引的那一行里。检查 JAAS 文件及其段名；使用 Kerberos 时，再检查 keytab、principal 和主机时钟。
sasl-rejected = { who }与同伴之间的 SASL 认证失败
    .next = 每个节点 QuorumLearner 段里的用户名和密码，都必须出现在所有节点的 QuorumServer 段里。
        使用 Kerberos 时，检查 quorum.auth.kerberos.servicePrincipal。
sasl-missing = { who }要求 SASL，但有连接没有认证
    .next = 先给每个节点设置 quorum.auth.enableSasl 和 quorum.auth.learnerRequireSasl，再设置 quorum.auth.serverRequireSasl。
        这些端口上的健康检查也会造成这种情况。
listener-died = { who }不再监听选举端口
    .next = 原因在这一行之前的几行里。解决之后重启这台服务器。
wildcard-call-back = { who }在用 0.0.0.0 连接同伴
    .next = 如果这台服务器的 zoo.cfg 在该同伴那一行写的是 0.0.0.0，那么它的 myid 有误，应改为那一行的 N。
        否则是同伴在自己那一行写了 0.0.0.0，而 3.5.8 和 3.6.1 之前的 Apache 会把它传出去。
        请在所有行里写真实的主机名，并设置 quorumListenOnAllIPs=true。
leader-unlisted = 当选的 Leader 不在{ who }的成员列表里
    .next = 让每个节点使用相同的 server.N 各行。
newer-config = 有 Follower 的动态配置比它的 Leader（{ who }）更新，因而被拒绝
    .next = 对照各个 zoo.cfg.dynamic 文件名里的版本号。可能是有节点丢了数据，或者配置文件被重写过。
        先全部备份，再让所有节点使用同一份动态配置。
follower-ahead = 有 Follower 的数据比当选的 Leader（{ who }）更新
    .next = 偶尔一次，下一轮选举就会纠正。如果反复出现，说明那个 Follower 的选票到不了其他节点，或者它们丢了数据。
        请备份它的 version-2，并检查它的选举端口。
another-ensemble = 其他节点是从空磁盘启动的，而{ who }保留着之前的数据
    .next = 要恢复那份数据，清空其他服务器，并先启动这一台。要放弃它，就把这台服务器的 version-2 移到别处。
history-misfit = Leader 发来的历史与{ who }的对不上
    .next = { resync }
sync-timeout = { who }的同步没能在 initLimit 之内完成
    .next = 在每个节点上把 initLimit 加倍，它必须够传输并加载整个快照。如果数据很小，请检查慢磁盘、长时间停顿或丢包。
sync-throttled = 同时与{ who }同步的 Learner 太多
    .next = 它们会重试。Observer 很多时，可以调高 leader.maxConcurrentSnapSyncs。
stray-on-quorum-port = 有 Follower 以外的程序连接{ who }的仲裁端口
    .next = 让客户端和健康检查改连客户端端口，并确认没有哪一行 server.N 把两个端口写反。
leader-silent = Leader 没有了消息，{ who }放弃了它
    .next = Leader 或网络停顿的时间超过了 syncLimit × tickTime。把 Leader 的日志交给 doctor，并在其中查找慢 fsync 和停顿。
leader-closed = Leader 关闭了与{ who }的连接
    .next = Leader 已停止、已退位，或者踢掉了这台服务器。只有它自己的日志能说明原因，请把它交给 doctor。
follower-silent = 有 Follower 没有了消息，{ who }放弃了它
    .next = 那个 Follower 或网络停顿的时间超过了 syncLimit × tickTime（同步期间是 initLimit × tickTime）。请把它的日志交给 doctor。
lost-followers = 剩下的 Follower 太少，{ who }不再担任 Leader
    .next = 把各个 Follower 的日志交给 doctor，那里有它们离开的原因。
not-serving = { who }没有提供服务，所以拒绝了客户端
    .next = 它没有过半支持，或者还没有完成同步。把它从上次启动以来的日志和它的 zoo.cfg 交给 doctor。

## zabscope doctor 的报告

column-server = 服务器
column-address = 地址
column-state = 状态
column-round = 选举轮次
column-epoch = Epoch
column-zxid = 事务 ID
column-source = 来源
state-unknown = 未知
state-unreachable = 无法连接
state-not-serving = 未提供服务
source-node = 检查器
source-log = 日志
source-srvr = srvr
source-election-port = 选举端口
source-disk = 数据目录
label-fault = 故障
label-note = 提示
label-evidence = 证据（{ $basis ->
    [file] 文件
    [probe] 探测
    [log] 日志
   *[node] 检查器
  }）：
label-next = 下一步：
verdict-healthy = 健康：未发现故障。
verdict-logs-healthy = 日志结束时是健康的：未发现故障。此后的情况，以及没有给出日志的服务器，都无从得知。
verdict-faults = 发现 { $count } 个故障。
verdict-unexamined = 无法检查集群：节点没有应答。
verdict-logs-unclear = 未发现故障，但日志里也看不出有服务器在提供服务。请提供更多日志，或者一份 zoo.cfg。
label-quote = { $file } 第 { $line } 行：
label-consequences = { $consequence_of ->
        [too-few-voters] 详情：
       *[other] 很可能由此引起：
    }
state-not-asked = 未询问
verdict-unsettled = 未发现故障，但还有节点没有开始提供服务。请过几秒再运行 doctor。
