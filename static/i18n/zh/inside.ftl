### 舞台上的客户端、数据和时间，以及“代码”“报文”“磁盘”“数据”各页。


## 客户端和它们的写入

client-on = 连着 { $server }
client-tries = 正在连 { $server }
client-gone = 已退出
client-session = 会话 { $left }
    .text = 如果这么久都没有该客户端的消息，Leader 就让这个会话过期
client-waits = 等待 `{ $request }`
client-waits-for-session = 要先有会话才能发 `{ $request }`
client-waits-for-connection = 要先连上才能发 `{ $request }`
client-no-answer = `{ $request }` 没有回答
client-discarded = `{ $request }` 已被丢弃
client-never-told = `{ $request }` 成功了，但未告知
client-expired = 会话已过期
client-watches = 正在 watch `{ $path }`
client-succeeded = `{ $request }` ✓
client-got = `{ $request }` → **{ $result }**
client-told = 收到 `{ $change } { $path }`
held-not-serving = **{ $server } 没有在提供服务**，所以拒绝了 { $client }。客户端会不断重试，连上之后再发送 `{ $request }`。
held-for-session = **{ $client } 还没有会话**，而创建会话本身就是一次需要过半确认的写入。在那之前，`{ $request }` 根本不会发出。
held-for-connection = **{ $client } 还没有连上 { $server }。**客户端会不断重试，连上之后再发送 `{ $request }`。
fate-discarded = **{ $server } 丢弃 `{ $what }`**（`{ $zxid }`）。它需要 { $need } 个 ACK，{ $old } 只数到 { $have } 个，而新 Leader 的历史里没有它。
fate-left-out = **`{ $what }`（`{ $zxid }`）就此丢失。**它需要 { $need } 个 ACK，{ $old } 只数到 { $have } 个，而 { $leader } 的历史里没有它。
fate-kept = **`{ $what }`（`{ $zxid }`）最终还是提交了。**{ $old } 没来得及提交它，但它在 { $leader } 的历史里。
entry-open-session = 会话 { $client }
entry-close-session = 结束 { $client }
entry-create = create { $path }
entry-reconfig = reconfig
entry-set = set { $path }
entry-delete = delete { $path }
entry-refused = 拒绝 { $client }
entry-other = 其他
tree-missing = 没有 `{ $path }`
tree-differs = 与 Leader 的不同
tree-unserved = 不对外提供
    .text = 不在服务的服务器会把整份日志应用到数据树上，无论是否已提交。客户端读不到它
tree-ephemeral = 临时节点 · { $client }
tree-watched = { $client } 在 watch
row-acks = { $zxid } 的 ACK

## 时间

countdown = { $left }
countdown-finalize = { $left } 后决定
countdown-pause = { $left } 后开始选举
countdown-init-limit = { $left } 后放弃
countdown-leader-silence = { $left } 后放弃
silence-length = 过去了 { $length }
silence-pings = { $pings } 次 PING
silence-unanswered = { $unanswered } 次 PING 无回应

## 各页

tab-all = 这一步的各种视图
tab-why = 原因
tab-code = 代码
tab-wire = 报文
tab-disk = 磁盘
tab-data = 数据
code-none = 这一步没有服务器做出决定。
code-decision = 决定
code-other-version = 这台服务器运行的是另一个版本的 zabscope，本页面没有那一行代码。
code-apache = Apache 中：`{ $method }`
code-only-ours = Apache 不做这个决定
code-paper-election = Zab 论文中：leader oracle，未规定做法
code-paper-discovery = Zab 论文中：阶段 1，discovery
code-paper-sync = Zab 论文中：阶段 2，synchronization
code-paper-broadcast = Zab 论文中：阶段 3，broadcast
code-whole-file = 打开整个文件
code-function = 只看这个函数
wire-none = 这一步没有服务器收发消息。
wire-message = 消息
wire-size = { $bytes } 字节 · { $port }
wire-bytes = … { $bytes } 字节
wire-election = 数字为大端序。在模拟器里，服务器 N 位于主机 zkN。
wire-datagram = 一个 UDP 包，格式与 ZooKeeper 3.4 相同。数字为大端序。这里的“epoch”是选举轮次。
wire-quorum = 数字为大端序；长度为 −1 表示没有这个字段。
disk-queue = 已排队，尚未落盘
disk-empty = 这块磁盘是空的。
disk-more = 另有 { $count } 项
disk-truncate = 截掉 { $zxid } 之后的日志
disk-size = { $bytes } B · { $synced ->
        [yes] 已 fsync
       *[no] 未 fsync
    }
disk-offset = 第 { $offset } 字节
disk-unsynced = 未 fsync
disk-torn = 从第 { $offset } 字节起只写了一半。下次启动时会截掉。
disk-damaged = 从第 { $offset } 字节起已损坏。
data-served = 它的客户端读到的内容
data-not-served = 在内存里，但不对外提供
data-on-disk = 它磁盘上的内容
data-timeout = 超时 { $timeout }
data-sessions = 会话：{ $count }
data-watches = 这台服务器上的 watch：{ $count }

## 被破坏的不变量

breach-two-leaders = { $other } 和 { $server } 都当过 epoch { $epoch } 的 Leader。
breach-begun-twice = { $server } 两次开启了 epoch { $epoch }。
breach-lacks-acknowledged = { $server } 在提供服务，却没有 { $zxid }，而客户端曾被告知它已成功。
breach-node-gone = { $path } 创建成功过，现在却不见了。
breach-lacks-committed = { $server } 在提供服务，却没有已提交的 { $zxid }。
breach-has-uncommitted = { $server } 带着 { $zxid } 提供服务，而已提交的历史里没有它。
breach-state-differs = 在 { $zxid } 处，{ $server } 的数据与另一台服务器不同。
breach-out-of-turn = { $client } 得到的回答不属于它最早的请求。
breach-older-reply = 客户端已经见过 { $seen }，却得到 { $zxid } 时的回答。
breach-older-read = 客户端已经见过 { $seen }，却读到 { $path } 在 { $zxid } 时的内容。
breach-unreported-change = 客户端读到了 { $path } 的变化，而它的 watch 还没有通知。
breach-multi-split = { $path } 与 multi { $zxid } 的结果矛盾。
breach-orphaned-ephemeral = 在 { $zxid } 处，{ $server } 有一个不属于任何会话的临时节点。
breach-storage = { $server } 读不了自己的磁盘：{ $error }
breach-none-runs = 没有服务器在运行。
breach-not-serving = { $server } 处于 { $state }，没有提供服务。
breach-never-equal = { $server } 和 { $other } 的数据不同。
