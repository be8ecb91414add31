### 沙盒。

sandbox-open-here = 在沙盒中打开
sandbox-examples = 示例
sandbox-open = 打开文件
sandbox-save = 保存
sandbox-undo = 撤销
sandbox-redo = 重做
sandbox-to-end = 跳到结尾
sandbox-hint = 想快一点？**跳到结尾**会一直运行到稳定为止。然后**制造故障**，或用**客户端**写入。
sandbox-wait = 等待 { $wait }
sandbox-loading = 正在运行脚本：已到第 { $steps } 步…
sandbox-rules = 同步规则
sandbox-rules-today = 同步规则：现行
sandbox-rules-textbook = 同步规则：教科书（3.4）
sandbox-textbook = **这是 3.4 的规则。**之后的版本不会跨 epoch 做 TRUNC，而是发 SNAP。
sandbox-replay-today = 按现行规则重放
sandbox-rule-broken = **故意破坏的规则：**{ $rule }
branch-title = 分支
    .text = 在较早的一步动手，或打开另一个场景，都会产生新的分支。只要这个标签页还在，分支就都保留。
branch-button = { $count ->
        [1] 分支
       *[other] #{ $number } / 共 { $count } 个
    }
branch-ends = 结局：{ $outcome }
branch-remove = 删除分支 #{ $number }
origin-fresh = 五台空服务器
origin-link = 来自链接
origin-set-up = 你的配置
origin-replay = #{ $of }，改用{ $textbook ->
        [yes] { " " }3.4 的
       *[no] 现行
    }同步规则
origin-fork = 自 #{ $of } 的第 { $step } 步
deed-write = 经 { $id } 写入
deed-read = 在 { $id } 上读取
deed-write-then-crash = { $id } 记下一次写入后崩溃
deed-deliver = { $from } → { $to } 先送达

clients-title = 客户端
clients-write = 经由哪台服务器写入新节点
clients-read = 在哪台服务器上列出节点
clients-command = 或输入脚本里的任意命令
    .text = 例如 `client alice connect 2`、`client alice set /a 7`、`client alice get /a watch` 或 `write 1 20`。
clients-run = 运行
messages-title = 下一条消息
    .text = 选择下一条送达的消息。连接保持顺序，所以排在它前面的消息会先到。
messages-none = 这一步没有在途的消息。
messages-route = 从 { $from } 到 { $to }，走{ $port }。
invariants-title = 不变量
    .text = 模拟器在运行中检查这些性质。截至这一步：
invariants-mark = { $broken ->
        [yes] 被破坏
       *[no] 成立
    }
invariants-hold = 不变量成立
invariants-broken = { $broken } 条被破坏

## 配置编辑器

setup-title = 配置
setup-voters = 投票者
setup-observers = Observer
setup-disks = 每块磁盘上的内容
    .text = 日志写成 `1:1-1:8, 2:1`。两个 epoch 默认取最新事务 ID 的 epoch。
setup-empty = 空
setup-auto = 自动
setup-epoch-of = { $id } 的 epoch
setup-settings = 超时和大小
setup-from-log = 允许从磁盘日志做 DIFF
setup-early = 不可能有更优选票时跳过 200 ms 的等待
setup-switches = 破坏一条规则
setup-opening = 开始时
setup-start-all = 同时启动全部
setup-start-none = 由我逐台启动
setup-same-script = 保留现有脚本
setup-apply = 应用
setting-ticktime = tickTime（ms）
setting-initlimit = initLimit（tick 数）
setting-synclimit = syncLimit（tick 数）
setting-commitlogcount = commitLogCount
setting-latency = 网络延迟（µs）
setting-fsync = 一次 fsync（µs）
switch-ack-before-fsync = fsync 之前就发 ACK
switch-epoch-before-history = 先存 epoch，后存历史
switch-rank-by-zxid-alone = 比较选票时不看 epoch
switch-no-trunc = 从不 TRUNC
switch-quorum-of-half = 半数即算法定人数
switch-trunc-across-epochs = 像 3.4 那样跨 epoch 做 TRUNC
switch-trim-any-tail = 日志结尾有问题一律当作写到一半
switch-no-manifest = 不记录已经 fsync 到哪里
switch-count-damaged = 文件损坏的服务器照常计入
switch-count-emptied = 像 Apache 那样计入被清空的服务器
switch-no-joint-quorum = 成员变更只用新列表的法定人数
algorithm-0 = 0 · LeaderElection
algorithm-1 = 1 · AuthFastLeaderElection
algorithm-2 = 2 · 同上，加上质询
algorithm-3 = 3 · FastLeaderElection
deed-add-server = 加入 { $id }

## 拒绝的原因

problem-broken-link = **这个链接已损坏**，可能在复制时被截断了。当前的运行保持不变。
problem-newer = **它的格式版本是 { $version }**，来自更新的 zabscope。当前的运行保持不变。
problem-link-too-long = **链接太长：**上限是 { $limit } KiB。请改用场景文件。
problem-too-large = **场景太大：**上限是 { $limit } KiB。当前的运行保持不变。
problem-unreadable = **无法读取这个文件。**
problem-empty-file = 这个文件是空的。
problem-syntax = 这不是有效的场景，当前的运行保持不变。（`zoo.cfg` 请交给 `zabscope doctor`，日志请在“实时”页打开。）
problem-not-a-command = 这不是一条命令。
problem-not-a-number = { $field } 必须是整数。
problem-not-a-log = { $id } 的日志必须由事务 ID 或其范围组成，例如 `1:1-1:8, 2:1`。
problem-out-of-range = **超出范围：**{ $what } 必须在 { $min } 到 { $max } 之间，现在是 { $value }。
problem-no-such-server = 脚本或磁盘提到了 { $id }，但它不是成员。
problem-run-differs = 这次运行与保存时不完全相同：场景被修改过，或者这个版本的 zabscope 运行的结果不同。只要链接指向的事件仍会发生，页面就停在该事件上。
problem-exhausted = 运行到 { $limit } 步的上限后停止了。
problem-gave-up = 脚本中的 `{ $command }` 放弃了等待：这件事始终没有发生。
problem-only-in-files = `begin` 会隐藏它之前的一切，所以只能写在文件里。
problem-nothing-to-mend = 这条链路上没有生效的切断或延迟。要结束分区，请用 `heal`。
problem-cannot-arrive = **这条消息现在无法送达。**它的连接被切断或正在关闭，或者接收方卡住了。
problem-too-many-branches = **已有 { $limit } 个分支，达到了上限。**请先在“分支”里删除一个再试。
problem-not-kept = **这个浏览器不允许页面保存你的分支。**刷新之后只会留下当前的分支。
problem-client-name = `clients` 里的每个名字必须是不超过 100 字节的一个词，且不能重复。
problem-groups = `groups` 必须恰好包含每个投票者一次，且不能包含其他服务器。
problem-weights = `weights` 必须为每个投票者给出一个 0 到 { $limit } 的数，且不能全为 0。
problem-joins-out-of-turn = { $id } 不能加入：下一台新服务器是 { $next }。
problem-older-election = **旧的选举算法只支持普通的投票成员**：不能有 Observer、分组、权重或成员变更。
problem-link-to-itself = { $id } 没有通向自己的链路。
problem-two-groups = { $id } 不能同时属于一个分区的两组。
impossible-lacks-committed = **不可能：**{ $id } 已到达 epoch { $epoch }，却没有 `{ $zxid }`，而此前已有过半服务器记下了它。
impossible-twice = { $id } 被描述了两次。
impossible-gap = **不可能：**在 { $id } 的日志里，`{ $zxid }` 不能紧跟 `{ $after }`。epoch 从 1 起递增，每个 epoch 内从 1 起连续计数。
impossible-epoch-order = **不可能：**{ $id } 必须满足 最新事务的 epoch（{ $logged }）≤ 当前（{ $current }）≤ 已接受（{ $accepted }）< 1000000。
impossible-never-promised = **不可能：**{ $id } 的当前 epoch 是 { $epoch }，但接受过它的服务器没有过半。
impossible-never-established = **不可能：**{ $id } 有 epoch { $epoch } 的事务，但到达该 epoch 的服务器没有过半。
impossible-diverged = **不可能：**{ $id } 已到达 epoch { $epoch }，但它的日志与 { $other } 在该 epoch 开始时的历史不同。
