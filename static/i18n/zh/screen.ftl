### 主画面：结论、卡片、图表、时间线和播放控制。

## 名称

name-ensemble = 集群
name-someone = 某个连接方
phase-election = 选举
phase-discovery = 发现
phase-sync = 同步
phase-broadcast = 广播
port-election = 选举端口
port-quorum = 集群通信端口
port-client = 客户端端口
invariant-one-leader-per-epoch = 每个 epoch 只有一个 Leader
invariant-histories-agree = 已提交的历史彼此一致
invariant-no-acknowledged-write-lost = 已确认的写入不会丢失
invariant-client-order = 每个客户端的顺序得到保持
invariant-watch-before-data = 先收到 watch 事件，再读到变更
invariant-multi-is-atomic = multi 要么全部生效，要么全不生效
invariant-ephemerals-end-with-session = 临时节点随会话结束
invariant-recovers = 服务器总能读回自己的磁盘
invariant-converges = 故障恢复后所有服务器趋于一致

## 结论

verdict-no-leader = 还没有 Leader。
    .text = { $voters } 个投票者中有 { $up } 个在运行，需要 { $need } 个达成一致。
verdict-unknown = 看不到 Leader。
    .text = { $voters } 个投票者中 { $up } 个在运行，{ $unknown } 个未知；需要 { $need } 个达成一致。
verdict-unwatched = 目前一无所知。
    .text = 数据来源已断开或没有响应。无从得知服务器是否仍在提供服务。
verdict-size-unknown = 确认在线的投票者有 { $up } 个；总数未知。
verdict-weighted = { $voters } 个投票者中有 { $up } 个在线；法定人数按权重计算。
verdict-in-change = 新旧列表都需要法定人数。在运行的投票者：旧 { $up }/{ $voters }，新 { $new_up }/{ $new_voters }。
verdict-seen-to-serve = 确认在提供服务的投票者有 { $serving } 个。
verdict-leader-down = Leader { $leader } 已宕机。
verdict-leader-frozen = Leader { $leader } 卡住了。
verdict-unnoticed = 还有 Follower 没有察觉。
verdict-leader-unseen = 据称 Leader 是 { $leader }。
    .text = 它的 Follower 这么说，但我们看不到它。
verdict-elected = { $leader } 已当选，尚未提供服务。
verdict-discovering = 算上自己需要 { $need } 个投票者响应，现有 { $have } 个。
verdict-syncing = 需要 { $need } 个完成同步，现有 { $have } 个。
verdict-preparing = 它正在确定新的 epoch。
verdict-leads-epoch = { $leader } 是 epoch { $epoch } 的 Leader。
verdict-leads = { $leader } 是 Leader。
    .text = { $voters } 个投票者中有 { $serving } 个在提供服务。
verdict-two = { $newer } 和 { $older } 都自称 LEADING。
    .text = 各自都需要凑齐法定人数。

## 卡片和日志行

stage-layout = 舞台布局
stage-automatic = 布局：自动
stage-ring = 布局：环形
stage-rows = 布局：日志
stage-message = { $from } → { $to }：{ $message }
stage-more-in-flight = 另有 { $count } 条在途
card-not-started = 未启动
card-down = 已宕机
card-down-led = 已宕机 · 曾领导 epoch { $epoch }
card-unreachable = 联系不上
card-up-not-serving = 在线，未提供服务
card-unknown = 未知
card-menu = { $id }：详情和操作
card-frozen = 已卡住
card-observer = Observer
card-outside = 非成员
card-joining = 加入中
card-leaving = 退出中
card-side = { $side } 组
card-votes-for = 投给
card-hears-of = 听说
card-led-until-frozen = 卡住前在提供服务
card-no-vote = 没有选票
card-abstains = 不投给任何人
card-follows = 跟随
card-leader-unknown = Leader 未知
card-elected = 尚未提供服务
card-leads = 正在领导并提供服务
card-serving = 服务中
card-short = { $unit ->
        [weight] 权重差 **{ $short }**
        [groups] 还差 **{ $short }** 组
       *[voters] 差 **{ $short }** 票
    }
card-standing = { $shows ->
        [weight] 权重 { $weight }
        [group] 第 { $group } 组
       *[both] 第 { $group } 组，权重 { $weight }
    }
card-quorum = 已过半
card-wait = 再等 { $left }，看有没有更优的选票
card-slot = { $voter }（{ $state }）支持 { $leader }
card-slot-empty = 没有 { $voter } 的选票
card-round = 轮次
card-epoch = epoch
card-accepted = 已接受
card-current = 当前
card-zxid = zxid
row-heard = 已响应 { $have }
row-in-sync = 已同步 { $have }
row-needs = ，需要 { $need }
row-epoch = Epoch { $epoch }
row-empty = 还没有事务
row-snapshot = 快照 { $zxid }
row-slab = { $zxid } 时刻的整棵数据树取代 { $id } 的状态
row-window = 内存窗口：{ $range }
row-window-scaled = 内存窗口：{ $range }（已缩小）
    .text = Leader 在内存里保留的最近事务。Apache 保留 { $apache } 条
row-diff-empty = 它什么都不缺。
row-diff = Leader 认得它的最后一条 { $had }，补上其余的即可。
row-trunc = Leader 从未有过它的 { $had }。把它截掉{ $count ->
        [0] 。
       *[other] ，再补上 { $count } 条。
    }
row-snap = 无法从它的最后一条 { $had } 开始做 DIFF。
row-snap-empty = 它没有任何历史可作为 DIFF 的起点。
cell-held = 在日志中
cell-uncommitted = 已写日志，本机尚未提交
cell-coming = 正在发来
cell-came = 由同步补上
cell-doomed = 将被截掉
cell-dropped = 已被截掉

## 消息

message-handshake = { $from } 报上 ID
message-asks = { $from } 询问谁是 Leader
message-votes = { $from } 投给 { $leader }
message-leads = { $from } 说自己是 Leader
message-follows = { $from } 跟随 { $leader }
message-vote = 轮次 { $round } · peerEpoch { $epoch } · zxid { $zxid }
message-older-vote = { $state } · { $leader } · 第 { $round } 轮 · zxid { $zxid }
message-accepted = 已接受的 epoch { $epoch }
message-new-epoch = 新 epoch { $epoch }
message-history = 当前 epoch { $epoch } · zxid { $zxid }
token-vote = 投 { $leader }
token-poll = 投给谁？
token-ack = 确认
token-crequest = 请求质询
token-challenge = 质询值
token-activate = ACTIVATE { $zxid }
token-leads = { $leader } 当选
token-asks = 谁当选了？
token-from = 来自 { $from }：{ $message }
token-to = 发往 { $to }：{ $message }

## “为什么”面板的外框和图表

why-title = 为什么
why-step = 第 { $step } 步
why-ready = 准备好了就开始
    .text = 按**下一步**或 → 键，送达一条消息、触发一个定时器或启动一台服务器。这个面板会说明谁做了什么决定，以及为什么。做决定的就是真实服务器的代码。
why-waiting = 还没有发生任何事
    .text = 服务器报告的每一步都会在这里得到解释。
why-inferred = 推断所得：这台服务器不报告它的理由。
why-inferred-voters = 这里把日志中提到的服务器当作全部投票者。
why-paired-by-content = 推断所得：这条消息是按内容与发送记录对应上的。
gate-same = 选举轮次相同
    .text = 可以比较
gate-newer = 选举轮次更新
    .text = 清空投票箱
gate-older = 选举轮次更旧
    .text = 不计票
gate-unchecked = 不检查选举轮次
    .text = 等待期间
criterion-peer-epoch = peerEpoch
criterion-zxid = 事务 ID zxid
criterion-server-id = 服务器 ID
rank-rule = 首个不同项定胜负
gate-weightless = { $id } 的权重为 0
    .text = 不参与排序
rank-incoming = 收到的选票
rank-held = { $me } 手里的选票
rank-initial = { $me } 投给自己的
rank-tie = 相同
rank-decides = 定胜负
rank-not-reached = 不必比
rank-skipped = 被跳过
figure-yes = 是
figure-no = 否
report-backed = 过半服务器支持 { $leader } 吗？
report-confirmed = { $leader } 自己说它是 Leader 吗？
report-count = { $unit ->
        [weight] 权重 { $have }，需要 { $need }
        [groups] { $have } 组，需要 { $need } 组
       *[voters] { $have }，需要 { $need }
    }
report-count-joint = 旧：{ $old }；新：{ $new }
report-not-heard = 还没听到
promise-newer = 比已接受的新
    .text = 做出承诺
promise-same = 与已接受的相同
    .text = 不计数
promise-older = 比已接受的旧
    .text = 拒绝
sync-reported = { $learner } 报告了 **`{ $had }`** `({ $hex })`。{ $leader } 依次问：
sync-same = 和我的最新相同？
sync-ahead = 超过我最后一次写入？
sync-window = 在我的内存窗口里？
sync-disk = 在我的磁盘日志里？
sync-history = 在我的历史里？
sync-epoch = 我的下一条与它同一个 epoch？
sync-surely-logged = 它的日志里肯定有？
sync-nearest = 之前最近：{ $zxid }
sync-next = 下一条：{ $zxid }
sync-no-transaction = { $had } 不是事务
sync-wire = 线路上的数据包
sync-no-diff-packet = “+ DIFF”指的就是这些提案，并不发送 DIFF 包。
unusable-disabled = 已关闭
unusable-starts-later = 日志起点更晚
unusable-too-large = 快照更划算
unusable-not-continuous = 日志有空洞
write-client = 客户端
write-proposed = 提案的事务 ID
write-acked = 已计入的 ACK
write-applied = 已提交的服务器

## 按需显示的详情

counters-title = 轮次还是 epoch？
counters-round = 选举轮次
    .text = Apache 的 `logicalclock`。它给选举编号，只为挡住过期的选票；保存在内存里，重启即清零。
counters-accepted = 已接受的 epoch
    .text = `acceptedEpoch`，保存在磁盘上。这是发现阶段做出的承诺：不再跟随更旧的 Leader。
counters-current = 当前 epoch
    .text = `currentEpoch`，保存在磁盘上，也就是选票里的 `peerEpoch`。它表示本机最近一次（在 NEWLEADER 时）完整接受了哪一任 Leader 的历史。
counters-zxid = 事务 ID（zxid）
    .text = 由 epoch 和计数器组成。其中的 epoch 表示该事务是何时提出的，所以可能小于当前 epoch。
log-line-title = Apache 的日志
    .text = Apache ZooKeeper 3.8 会这样记录这一步。你可以在自己的日志里搜索它。
server-state = 状态
server-phase = 阶段
server-holds = 选票
server-vote = { $leader }，peerEpoch { $epoch }，zxid { $zxid }
server-older-vote = { $leader }，zxid { $zxid }
server-members = 成员
server-next-members = 下一份成员
server-list = { $voters }（版本 { $version }）
server-ballots = 投票箱
server-reports = 关于 Leader 的报告
server-timer = 定时器
server-last = 最新事务 ID
server-applied = 已应用到
server-snapshot = 快照
server-log = 日志
server-window = 内存窗口
server-learners = Learner
help-title = 快捷键
help-step = 上一步、下一步
help-clicker = 同上，供翻页笔使用
help-decision = 上一个、下一个决定
help-ends = 开头、结尾
help-play = 播放、暂停
help-server = 某台服务器的详情和操作
help-answer = 回答问题
help-timeline = 隐藏时间线
help-close = 回到解释
help-letter-keys = 启用字母和数字快捷键

## 故障

action-start = 启动
action-restart = 重启
action-write = 写入
action-read = 读取
action-write-then-crash = 写入后、发出前崩溃
action-kill = 杀掉
action-crash = 崩溃
action-power-loss = 断电
action-pause = 卡住
action-resume = 恢复运行
action-wipe = 清空磁盘
action-slow-disk = 磁盘变慢
action-cut = 切断
action-delay = 延迟 1 s
action-reset = 重置连接
action-mend = 修复
action-partition = 分区
action-heal = 全部恢复
action-gc-pause = GC 停顿 15 秒
action-fill-disk = 写满磁盘
action-damage = 翻转磁盘上的一位
action-unresolved = 域名无法解析
action-delete-myid = 删除 myid
action-copy-myid = 复制别人的 myid
action-old-members = 缩短成员列表
action-lossy = 丢包 50%
action-duplicate = 重复
action-add-server = 加入一台新服务器
action-make-voter = 让它成为投票者
action-remove-server = 从成员中移除
break-more = 更多故障
action-end-partition = 结束分区
action-deliver = 送达
    .text = 立即送达；同一连接上排在它前面的消息先到。
action-hold = 扣住
    .text = 在你恢复之前，这个方向上什么都过不去。
action-lose = 丢失
    .text = TCP 只会随连接一起丢消息，所以连接会断开。
action-drop = 丢弃
    .text = 这个数据报会丢失，此后这个方向的数据报也都会丢失，直到你恢复链路。
action-end-fault = 结束：{ $fault }
break-title = 制造故障
break-server = 服务器
break-link = 链路
break-link-title = { $a } 与 { $b } 之间的链路
break-one-end = 一端
break-other-end = 另一端
break-direction = 方向
break-both-ways = 双向
break-one-way = 仅 { $from } → { $to }
break-port = 端口
break-both-ports = 两个端口
break-port-only = 仅{ $port }
break-members-need-leader = 只有在 Leader 提供服务时才能增删成员。
break-partition = 网络分区
    .text = 把一些服务器勾选到 B 组。
break-across-partition = 这两台还被分区隔开。分区结束之前，它们仍然不通。
fault-crash = { $id } 崩溃
fault-power-loss = { $id } 断电
fault-pause = { $id } 卡住
fault-resume = { $id } 恢复运行
fault-flip-bit = { $id } 的磁盘上有一位翻转
fault-zero-sector = { $id } 的磁盘上有一个扇区被清零
fault-wipe = { $id } 的磁盘被清空
fault-slow-disk = { $id } 每次写盘需要 { $delay }
fault-fast-disk = { $id } 的磁盘恢复正常
fault-cut = 切断：{ $route }
fault-delay = 延迟 { $delay }：{ $route }
fault-mend = 已修复：{ $route }
fault-reset = 重置连接：{ $route }
fault-on-port = { $ends }，{ $port }
fault-partition = 网络分区：{ $groups }
fault-partition-ends = 网络分区结束
fault-heal = 所有故障都已恢复
fault-fill-disk = { $id } 的磁盘已满
fault-free-disk = { $id } 的磁盘又有空间了
fault-unresolved = { $id } 的域名无法解析
fault-resolved = { $id } 的域名恢复解析
fault-no-myid = { $id } 没有 myid
fault-myid = { $id } 的 myid 是 { $myid }
fault-members = { $id } 的成员列表只有 { $voters }
fault-all-members = { $id } 的成员列表恢复完整
fault-lossy = 丢包 { $percent }%：{ $route }
fault-duplicate = 数据报重复：{ $route }

## 时间线和播放控制

timeline-title = 时间线
timeline-events = 事件列表
timeline-described = 各服务器的步骤和消息。事件列表用文字给出同样的内容。
timeline-looking = LOOKING
timeline-following = FOLLOWING
timeline-leading = LEADING
timeline-in-flight = 在途
timeline-routine = 心跳和重发
timeline-routine-hidden = 隐藏心跳和重发
timeline-routine-shown = 显示心跳和重发
timeline-export = 导出 SVG
timeline-more = 时间线和舞台的更多选项
timeline-folded = 已折叠 { $steps } 步
timeline-hidden = 先做出预测，
    .text = 才会显示接下来的事
label-votes = 投 { $leader }
label-hears-of = 听说 { $leader }
label-looks = 寻找
label-quorum = 过半
label-becomes = { $state ->
        [LEADING] 当选
        [OBSERVING] 观察
       *[FOLLOWING] 跟随
    }
label-epoch = epoch { $epoch }
label-syncs = 发起同步
label-asks = 请求
label-serves = 开始服务
label-proposes = 提案 { $zxid }
label-commits = 提交 { $zxid }
label-answers = 应答
label-gives-up = 放弃
label-violation = 违反不变量
label-gap = 缺失
label-fault-crash = 崩溃
label-fault-power-loss = 断电
label-fault-pause = 卡住
label-fault-resume = 恢复
label-fault-flip-bit = 位翻转
label-fault-zero-sector = 扇区清零
label-fault-wipe = 清盘
label-fault-slow-disk = 磁盘
label-fault-cut = 切断
label-fault-delay = 延迟
label-fault-mend = 修复
label-fault-reset = 重置
label-fault-partition = 分区
label-fault-heal = 恢复
label-fault-fill-disk = 磁盘满
label-fault-free-disk = 腾出空间
label-fault-unresolved = 解析失败
label-fault-resolved = 解析恢复
label-fault-myid = myid
label-fault-members = 成员列表
label-fault-lossy = 丢包
label-fault-duplicate = 重复
label-activates = 新成员列表
label-exits = 退出
transport-back = 上一步
transport-step = 下一步
transport-next-decision = 下个决定
transport-play = 播放
transport-pause = 暂停
transport-speed = 速度
transport-by-clock = 按时钟 ÷{ $slowed }
transport-scrubber = 跳到某一步
transport-at = 第 **{ $step }** 步
transport-at-of = 第 **{ $step }** / { $last } 步
