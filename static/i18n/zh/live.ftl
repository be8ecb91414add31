### 实时页面：真实的服务器、它们的日志和录制文件。

live-badge = 实时
live-badge-logs = 日志
live-badge-recording = 录制
live-paused = 已暂停
live-reconnecting = 来源已失联
live-pause = 暂停画面
live-resume = 回到实时
live-newer-format = 服务器使用的格式比本页面新。请刷新页面。
live-refused = 演示程序拒绝了：{ $reason }
live-no-answer = 演示程序没有应答。

## 选择来源

live-welcome = 查看真实的服务器
    .text = 要观察任意集群（包括 Apache 的），请运行 `zabscope attach zoo.cfg`，再打开它打印的地址。`zabscope demo` 会启动三台可供破坏的服务器。
live-dialling = 正在等待应答…
live-reading = 正在读取… { $percent }%
live-sources = 来源
live-files = 日志或录制文件
    .text = 把所有服务器的日志拖到页面的任何位置，或者粘贴其中几行。Apache（3.4 到 3.9）和 zabscope 的日志都可以。**它们不会离开你的浏览器。** 上限是 { $limit } MiB；`zabscope replay` 没有限制。
live-open = 打开日志或录制
live-paste = 把日志粘贴到这里
live-read-paste = 读取粘贴的内容
live-pasted = 粘贴的文本
live-save = 保存录制
live-addresses = 检查器地址
    .text = zabscope 服务器的 HTTP 端口，用逗号分隔。本页面只读。
live-connect = 连接
live-link-open = 已连接
live-link-silent = 没有应答
    .text = 浏览器不会说明原因。服务器可能已停止、只监听回环地址（`admin.serverAddress`），或不允许本页面访问（`zabscope.allowedOrigins`）。Apache 服务器没有检查器：请用 `zabscope attach`。
live-bad-address = 本页面无法连接“{ $address }”。请写成 主机:端口；通过 https 打开的页面需要 https:// 地址。
live-too-many-members = 这个检查器列出的服务器超过了 { $limit } 台。
live-too-many-addresses = 最多填写 { $limit } 个地址。

## 文件

live-too-large = 这些文件超过了本页面 { $limit } MiB 的上限。请改用没有上限的 zabscope replay。
live-packed = { $name } 是压缩文件。请先解压，或直接交给 zabscope replay。
live-unreadable = 浏览器无法读取 { $name }。如果它是文件夹，请选择其中的文件。
live-nothing-recognised = 没有一行与 ZooKeeper 的选举或服务器故障有关（共读了 { $lines } 行）。这里需要 ZooKeeper 3.4 到 3.9 或 zabscope 的服务器日志，其中应有“New election. My id = 1”这样的行；或者本页保存的录制文件。
live-too-many = 这些日志涉及的服务器太多。请一次只给一个集群的日志。
live-nothing-served = 这个地址上没有可回放的内容。请重新运行 zabscope replay，或在这里打开日志。
live-not-kept = 这个标签页里没有这些文件。链接不会带上文件，较大的文件在刷新后也不会保留。请重新打开。
live-recording-alone = { $name } 是录制文件，请单独打开。
live-recording-large = 这个录制文件超过了 { $mib } MiB、{ $records } 条记录或 64 台服务器的上限。
live-recording-newer = 这个录制文件的格式版本是 { $version }，请用更新的 zabscope 打开。
live-recording-damaged = 这个录制文件已损坏：{ $detail }
live-file = `{ $name }`：共 { $lines } 行，跳过 { $skipped } 行。
live-file-useless = `{ $name }`：**{ $lines } 行中没有一行与选举有关。**需要的是 ZooKeeper 服务器的 INFO 级别日志。
live-file-unnamed = `{ $name }`：**有 { $lines } 行被略去**，因为无法得知它们属于哪台服务器。请补上含有“My id”的那部分日志。
live-file-guessed = `{ $name }`：**有 { $lines } 行没有写明服务器**，已算作上一个写明的服务器。请把每台服务器的日志分成单独的文件。
live-shared-id = **两个进程同时自称 { $id }：**`{ $kept }` 和 `{ $left_out }`。后者已被略去。
live-clock = { $id } 的时钟{ $ahead ->
        [yes] 快
       *[no] 慢
    }了约 { $by }。各步按消息的因果排序。
live-forgot = **日志很长**，只显示较晚的部分。
live-quote = 观察自 { $file } 第 { $line } 行
live-ending = 结局：{ $verdict }{ $count ->
        [0] {""}
       *[other] 有 { $count } 个故障。
    }

## 卡片的来源与时效

live-source-node = 记录流
live-source-log = 日志
live-source-election-port = 选举端口
live-note = { $source }，{ $age }前
live-note-last = 最后一次 { $source } 在 { $age }前
live-note-asked = { $source } { $age }前 · 选票 { $asked }前
live-note-log = 日志，{ $age }前 · 选票为推断
live-note-silent = 日志已沉默 { $age }
live-may-serve = 是否在提供服务未知
live-vote-unknown = 选票未知
live-some-serve = { $voters } 个投票者中，{ $serving } 个确知在服务，{ $unknown } 个未知。
live-seconds = { $count } 秒
live-minutes = { $count } 分钟
live-hours = { $count } 小时
live-days = { $count } 天

## 历史条

live-history = 历史
live-no-reign = 还没有见到哪个 Leader 提供服务。
live-forgotten = 更早的 { $count } 任
live-reign = { $leader }，epoch { $epoch }
live-reign-inferred = 据其 Follower 所述
live-outage = 未见 Leader · { $lasted }
live-gap = 未观察 · { $lasted }
live-took = 接任用时 { $took }
live-took-about = 接任用时约 { $took }
live-took-at-least = 接任用时超过 { $took }

## 诊断

live-diagnosis = 诊断
live-diagnosis-count = { $count ->
        [0] 诊断
       *[other] 诊断：{ $count } 个故障
    }
live-no-fault = 就目前所见，没有发现故障。
live-fault = 故障
live-advice = 提示
live-evidence = 证据：
live-next = 下一步：
live-consequences = { $root ->
        [too-few-voters] 详情
       *[other] 很可能由此引起的问题
    }：{ $count } 条
live-basis-file = 来自它的文件。
live-basis-probe = 来自对端口的询问。
live-basis-log = 来自日志。
live-basis-node = 来自服务器自己的记录。
live-matrix = 谁听得到谁
    .text = “推断”表示其中一台正在另一台之下提供服务。Apache 服务器只在日志里写出它听到了什么。
live-hears = { $listener } 听到
live-heard = ✓ { $age }前
live-heard-no-dial = ✗ 连不上
live-heard-nothing = ✗ 没有
live-heard-inferred = ✓ 推断
live-heard-unknown = 未知

## 进入沙盒

live-fork = 在沙盒中试修复
    .text = 沙盒会复制这一步的状态，你在那里的操作不会影响真实的服务器。它假定：
live-fork-open = 在沙盒中打开
live-fork-impossible = 沙盒无法复制这个状态：{ $reason }。
live-assume-restart = 正在运行的服务器带着各自的 epoch 和最后的 zxid 同时重启。轮次、会话和在途消息都会丢失，所以当选的可能是另一台。
live-assume-logs = 凡是没有看到分歧的地方，各日志都一致；日志里没有真实数据。
live-assume-settings = 所有服务器的成员列表相同，超时取 Apache 示例配置的值。
live-assume-renumbered = id 的顺序不变，但数值改变：{ $pairs }。
live-assume-stopped = 看不到，因此当作已停止：{ $servers }。
live-assume-history = 最后的 zxid 未知，因此取已知最新的，都未知则为空：{ $servers }。
live-assume-shortened = 很长的 epoch 缩短为几个事务，谁领先谁保持不变。
live-assume-wiped = 落后太多，只能是丢失了数据，因此从空盘启动：{ $servers }。
live-assume-cut = { $from } 连不上 { $to }，因此切断它们之间的链路。
live-assume-majority = 这些投票节点过半即为法定人数。真实的集群可能还有别的投票节点，或者设有权重。

## 图表、回放和演示的控制台

vital-writes = 写/秒
    .text = 每秒的事务数。打开或关闭会话也算一个事务。
vital-reads = 读/秒
    .text = 这台服务器每秒回答的读请求。
vital-requests = 请求/秒
    .text = 客户端每秒发给这台服务器的所有请求，包括 ping。允许 mntr 之后可以单独看到读请求。
vital-latency = ms
    .text = 从上次报告以来，请求到应答的平均时间。
vital-mean-latency = ms 均值
    .text = 从服务器启动以来，请求到应答的平均时间。srvr 只给出这个数。
vital-lag = 落后
    .text = 这台服务器比 Leader 落后多少个事务。
vital-sessions = 会话
    .text = 连接在这台服务器上的客户端。
vital-scale = 图表覆盖 { $seconds } 秒，最高到 { $top }。虚线表示一次选举。
live-was-election = 发生了一次选举
live-was-sync = 有服务器加入
live-ago = ，{ $ago }前
live-replay-slowly = 慢速回放
console-title = 客户端
console-load = 持续负载
console-connect = 连接字符串，供 zkCli.sh -server、kazoo 等客户端使用
console-command = 一条命令：create、set、get、ls、delete 或 close
client-console = 控制台
client-last-sent = 最近发送了 `{ $request }`
client-real = 会话 { $session }，来自端口 { $port }
